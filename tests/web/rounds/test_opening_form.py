import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from reviews.access import Actor
from reviews.models import Repository, Round
from tests.api_client import Api
from tests.factories import AdminFactory
from tests.web.reading import fields, words

OPEN = "/repositories/shop/open/"


@pytest.fixture
def admin(browse):
    return browse(Actor.of(AdminFactory()))


def test_an_empty_ledger_leads_to_a_first_review(admin, repo):
    repo.commit({"app.py": "x = 1\n"})
    assert "Get your first review" in words(admin.get("/"))
    for folder, cause in [("shop", "full path"), (repo.path.parent, "not a git repository"), ("/" + "x" * 300, "open")]:
        assert cause in words(admin.post("/settings/repositories/", {"folder": folder}))
    form = admin.post("/settings/repositories/", {"folder": repo.path}, follow=True)
    assert "0 of 4 done" in words(admin.post(OPEN, fields(form), follow=True))


def test_a_branch_is_suggested_and_asking_again_finds_the_same_round(desk, browse):
    teammate = browse(desk.teammate)
    sent = fields(teammate.get("/open/", follow=True)) | {"policy": "test", "ticket": "12", "criteria": "One\r\nTwo"}
    teammate.post(OPEN, sent)
    round = Round.objects.get()
    assert (round.artifact.name, round.ticket.number) == ("change", 12)
    assert [criterion.text for criterion in round.opening.criteria] == ["One", "Two"]
    assert "nothing was done twice" in words(teammate.post(OPEN, sent, follow=True))
    sent["csrfmiddlewaretoken"] = fields(teammate.get(OPEN))["csrfmiddlewaretoken"]
    assert "no new one was started" in words(teammate.post(OPEN, sent, follow=True))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "pasted"])
def test_a_diff_and_a_plan_are_read_as_people_save_them(desk, browse, encoding):
    def given(name, text):
        if encoding == "pasted":
            return {"text": text.replace("\n", "\r\n"), "name": name, "policy": "test"}
        return {"file": SimpleUploadedFile(name, text.encode(encoding)), "policy": "test"}

    teammate, diff = browse(desk.teammate), desk.change().diff
    teammate.post(f"{OPEN}?kind=diff", given("a.diff", diff))
    teammate.post(f"{OPEN}?kind=document", given("plan.md", "# Café\n\nSteps\n") | {"surface": "plan"})
    code, plan = Round.objects.order_by("id")
    assert code.revision.diff.text == diff
    assert (plan.title, plan.seat.surface, plan.artifact.name) == ("Café", "plan", "plan.md")


@pytest.mark.parametrize(
    ("kind", "sent", "cause"),
    [
        ("branch", {"head": "nowhere"}, "nowhere"),
        ("branch", {"head": "change", "base": "change"}, "The diff is empty"),
        ("branch", {"head": "change", "policy": "/etc/policy.toml"}, "Select a valid choice"),
        ("branch", {"head": "change", "policy": "gate"}, "no builtin analyser can fill"),
        ("branch", {"head": "change", "ticket": "-1"}, "A ticket's number is between"),
        ("diff", {"text": "Hello"}, "not a unified diff"),
        ("document", {"text": "Hello", "surface": "plan"}, "needs a name"),
    ],
)
def test_a_refusal_shows_above_the_form_and_writes_nothing(desk, browse, kind, sent, cause):
    page = browse(desk.teammate).post(f"{OPEN}?kind={kind}", sent)
    assert (page.status_code, cause in words(page)) == (400, True)
    assert not desk.repository.tickets.exists()


def test_only_an_administrator_names_a_folder(desk, browse, tmp_path):
    lead, before = browse(desk.lead), desk.repository.git_dir
    assert lead.post("/settings/repositories/", {"folder": desk.repo.path, "name": "mine"}).status_code == 403
    lead.post("/repositories/shop/", {"policy": "test", "forbid_self_override": "on", "folder": tmp_path})
    saved = Repository.objects.get()
    assert (saved.policy, saved.forbid_self_override, saved.git_dir) == ("test", True, before)
    assert before not in lead.get("/repositories/shop/").text
    assert browse(desk.teammate).post("/repositories/shop/", {"policy": "solo"}).status_code == 403


def test_health_shows_the_last_failure_and_an_administrator_can_check(desk, browse, admin, home):
    desk.use("panel", {"name": "lint", "command": ["no-such-linter"]})
    (home / "policies" / "broken.toml").write_text("max_round = 2")
    admin.post("/repositories/shop/", {"policy": "test"})
    desk.review()
    lead, check = browse(desk.lead), {"policy": "test", "reviewer": "lint"}
    assert "reported 0 of its last 1" in words(lead.get("/settings/reviewers/"))
    assert lead.post("/settings/reviewers/", check).status_code == 403
    assert "cannot run 'no-such-linter' was not found" in words(admin.post("/settings/reviewers/", check))
    assert "max_round" in words(lead.get("/settings/policies/"))


def test_times_are_in_a_persons_own_zone(desk, browse):
    desk.review()
    viewer = browse(desk.viewer)
    viewer.post("/settings/account/", {"form": "zone", "time_zone": "Asia/Tokyo"})
    assert " JST" in viewer.get("/rounds/").text
    assert " UTC" in browse(desk.lead).get("/rounds/").text


def test_a_pasted_diff_beyond_what_a_form_takes_is_told_the_limit(desk, browse, settings):
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = 1_000
    response = browse(desk.teammate).post("/repositories/shop/open/?kind=diff", {"text": "x" * 1_001})
    assert (response.status_code, "up to 1,000 bytes" in response.text) == (413, True)


def test_a_refusal_names_no_option_on_a_page_or_in_the_api(desk, browse):
    asked = {"head": "change", "policy": "gate"}
    page = words(browse(desk.teammate).post(f"{OPEN}?kind=branch", asked))
    detail = Api.of(desk.bot).post("rounds/", asked | {"repository": "shop"}, 400)["detail"]
    for said in (page, detail):
        assert "in config.toml" in said and "--" not in said
