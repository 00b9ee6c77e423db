"""A person's report, the ticket and the settings, with reload, Back, two people, a double click and a phone."""

import pytest
from playwright.sync_api import expect

from reviews.access import Actor
from reviews.actions.decisions.seats import retire_seat
from reviews.models import Token
from reviews.queries.lookup import ticket_text
from tests.e2e.steps import end_every_sign_in, fits_a_phone, press, sign_in_and_send_again, until_saved
from tests.factories import AdminFactory

TICKET = "/repositories/shop/tickets/7/"


@pytest.fixture
def assignment(desk, visit):
    desk.use("solo", {"name": "eyes", "remote": desk.teammate.name, "lens": "solo"})
    return visit(desk.teammate, f"/assignments/{desk.open().assignments.get().pk}/")


def test_a_report_outlasts_a_reload_wrong_fields_and_an_ended_sign_in(desk, assignment):
    page, field = assignment, lambda name, row=0: assignment.locator(f"[name='findings-{row}-{name}']")
    field("title").fill("The call has no timeout")
    press(page, "Add a finding")
    field("title", 1).fill("Money is summed as floats")
    field("path", 1).fill("ap.py")
    until_saved(page)
    page.goto(page.url.partition("?")[0])
    expect(field("title", 1)).to_have_value("Money is summed as floats")
    press(page, "Send the report")
    for error in ("Choose how severe it is", "needs a class", "It may mean app.py"):
        expect(page.get_by_text(error).first).to_be_visible()
    assert fits_a_phone(page)
    field("path", 1).fill("app.py")
    for row in (0, 1):
        field("severity", row).select_option("major")
        field("class", row).select_option("tech")
    end_every_sign_in()
    press(page, "Send the report")
    sign_in_and_send_again(page, desk.teammate)
    expect(page.get_by_text("Your report is in.")).to_be_visible()
    assert len(desk.run(desk.repository.rounds.get()).findings) == 2


def test_a_report_can_still_be_copied_after_its_seat_is_retired(desk, assignment):
    assignment.get_by_label("Summary").fill("Half an hour of notes")
    until_saved(assignment)
    retire_seat(desk.lead, desk.seat, "Its context was lost")
    assignment.reload()
    expect(assignment.get_by_text("What you wrote is below")).to_be_visible()
    expect(assignment.get_by_label("Summary")).to_have_value("Half an hour of notes")


def test_two_people_edit_one_ticket(desk, visit):
    ticket = desk.round(desk.review()).ticket
    mine, theirs = (visit(actor, f"{TICKET}edit/") for actor in (desk.teammate, desk.lead))
    theirs.get_by_label("Title").fill("Their title")
    theirs.get_by_label("Description").fill("Their description")
    press(theirs, "Save the ticket")
    expect(theirs.get_by_text("Saved.")).to_be_visible()
    mine.get_by_label("Title").fill("My title")
    mine.get_by_label("Acceptance criteria").fill("One\n- Two\nThree\n2) Four\nFive")
    until_saved(mine)
    mine.reload()
    press(mine, "Save the ticket")
    expect(mine.locator(".field", has_text="Title")).to_contain_text("It now reads:Their title")
    expect(mine.get_by_label("Title")).to_have_value("My title")
    assert fits_a_phone(mine)
    press(mine, "Save the ticket")
    expect(mine.get_by_text("Saved.")).to_be_visible()
    text = ticket_text(ticket)
    assert (text.title, text.body, text.criteria) == (
        "My title",
        "Their description",
        ["One", "Two", "Three", "Four", "Five"],
    )
    mine.go_back()
    expect(mine.get_by_text("This is your unsent draft")).to_have_count(0)


def test_a_double_click_retires_a_seat_once(desk, visit):
    desk.review()
    page = visit(desk.lead, f"{TICKET}seats/review/retire/")
    page.get_by_label("Cause").fill("Its context was lost")
    page.get_by_role("button", name="Retire the seat").dblclick()
    expect(page.get_by_text("lead retired generation 1")).to_be_visible()
    assert desk.seat.generations.count() == 2


def test_a_token_is_made_and_shown_once(desk, visit):
    page = visit(desk.viewer, "/settings/tokens/")
    press(page, "Make your token")
    expect(page.get_by_text("You are a viewer there")).to_be_visible()
    page.get_by_label("Role").select_option("viewer")
    page.get_by_role("button", name="Make your token").dblclick()
    expect(page.locator("[data-secret]")).to_be_visible()
    assert fits_a_phone(page)
    page.reload()
    expect(page.get_by_text("nothing was done twice")).to_be_visible()
    assert (page.locator("[data-secret]").count(), Token.objects.count()) == (0, 1)


def test_an_invitation_stays_on_the_page_and_is_not_spent_by_whoever_looks_at_it(desk, visit):
    admin = Actor.of(AdminFactory())
    page = visit(admin, "/settings/people/")
    page.get_by_label("Name", exact=True).fill("newcomer")
    press(page, "Add, and make a sign-in link")
    press(page, "Save the role")
    expect(page.get_by_text("newcomer is a reviewer in shop")).to_be_visible()
    link = page.locator("[data-link]").inner_text()
    page.goto(link)
    expect(page.get_by_text("You are signed in as admin")).to_be_visible()
    press(page, "Sign out, to use it here")
    press(page, "Sign in as newcomer")
    expect(page.get_by_text("You have no password yet")).to_be_visible()


def test_two_leads_change_different_settings_of_one_repository(desk, visit):
    first, second = (visit(actor, "/repositories/shop/") for actor in (desk.lead, desk.member("second", "lead")))
    first.get_by_label("Policy").select_option("gate")
    press(first, "Save the settings")
    expect(first.get_by_text("No round can start under this policy")).to_be_visible()
    second.get_by_label("Run commands on changes from forks").check()
    press(second, "Save the settings")
    expect(second.get_by_text("The settings are saved")).to_be_visible()
    desk.repository.refresh_from_db()
    assert (desk.repository.policy, desk.repository.commands_on_forks) == ("gate", True)
