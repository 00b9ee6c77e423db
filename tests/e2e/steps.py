"""What people do on any page."""

from django.contrib.sessions.models import Session
from playwright.sync_api import expect

PHONE = {"width": 320, "height": 640}


def press(page, name):
    page.get_by_role("button", name=name).or_(page.get_by_role("link", name=name)).first.click()


def until_saved(page):
    expect(page.locator("[data-draft-status]")).to_have_attribute("aria-busy", "false")


def end_every_sign_in():
    Session.objects.all().delete()


def sign_in_and_send_again(page, actor):
    page.get_by_label("Username").fill(actor.name)
    page.get_by_label("Password").fill("a long test password")
    press(page, "Sign in")
    press(page, "Send it now")


def fits_a_phone(page):
    page.set_viewport_size(PHONE)
    return page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
