"""The pages in real Chromium, beside a real presenter."""

import re
from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.room.browser import LAPTOP, PHONE, Tab, chromium, needs_chromium
from tests.room.harness import CODE, F9
from tests.room.web_harness import Relay, WebServer, make_certificate
from tinylm_tui import load

pytestmark = needs_chromium

TOUR = """
[[step]]
title = "Pairs"
screen = "counts"
say = "Which <b>letter</b> follows which."

[[step]]
title = "After q"
screen = "counts"
set = { row = "q" }
predict = { set = { row = "" }, ask = "What follows q?", answer = ["a", "u"], truth = "$column" }
say = "It is $column."

[[step]]
title = "Cold"
screen = "sample"
set = { temperature = 0 }
predict = { ask = "How many will differ?", answer = "number", truth = "$different_names" }
say = "Just $different_names."
"""
NICKNAME = "<img src=x>"


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def server(tmp_path):
    with WebServer(tmp_path) as server:
        yield server
        assert "Traceback" not in server.close(), server.log


@pytest.fixture
def relay(server):
    with closing(Relay(server.web_port)) as relay:
        yield relay


@pytest.fixture
def visit(browser, relay):
    """Whatever a test does, no page may ask another host, send a code in a URL, or complain."""
    tabs = []

    def visit(window, fragment=f"#code={CODE}"):
        context = browser.new_context(**window, permissions=["clipboard-write", "clipboard-read"])
        tabs.append(Tab(context, f"{relay.url}/{fragment}"))
        return tabs[-1]

    yield visit
    for tab in tabs:
        own = re.escape(relay.url.removeprefix("http"))
        assert [url for url in tab.asked if not re.fullmatch(rf"\w+{own}/[a-z./]*", url)] == []
        assert (tab.complaints, tab.page.url) == ([], f"{relay.url}/")
        tab.page.context.close()


def seat_code(laptop):
    return re.search(r"seat (\S{9})", laptop.wait_for(" · seat "))[1]


def named(phone, nickname):
    phone.page.fill("#name", nickname)
    phone.press("That's me")
    expect(phone.page.locator("#nickname")).to_have_text(nickname)
    return phone


def test_a_laptop_joins_trains_drops_returns_and_downloads(visit, relay, tmp_path):
    laptop = visit(LAPTOP, "")
    laptop.give_code("wrong")
    laptop.sees("That is not the code")
    laptop.give_code(CODE.upper())
    code = seat_code(laptop)
    laptop.click_on("Train")
    laptop.wait_for("paused")
    laptop.page.keyboard.type("sss")
    laptop.wait_for("step 3/")

    relay.cut()
    laptop.sees("The link has dropped")
    relay.is_up = True
    expect(laptop.page.locator("#reconnecting")).to_be_hidden()
    laptop.wait_for("step 3/")
    laptop.page.reload()
    laptop.wait_for("step 3/")
    assert seat_code(laptop) == code

    laptop.page.keyboard.press("Control+c")
    laptop.sees("Your seat is kept")
    assert "3 steps" in laptop.download("Download the card").path().read_text()
    checkpoint = laptop.download("three-letter")
    checkpoint.save_as(path := tmp_path / checkpoint.suggested_filename)
    assert load(path).snapshot.step == 3
    laptop.press("Back to your seat")
    expect(laptop.page.locator("#laptop")).to_be_visible()
    laptop.wait_for("step 3/")


def test_the_font_fits_and_the_keys_and_paste_work(visit):
    laptop = visit(LAPTOP)
    page, keyboard = laptop.page, laptop.page.keyboard
    seat_code(laptop)
    for width, height, columns, lines in [(1920, 1080, 120, 36), (640, 420, 80, 24)]:
        page.set_viewport_size({"width": width, "height": height})

        def fits(text, columns=columns, lines=lines):
            rows = text.splitlines()
            is_drawn = rows[-1].rstrip().endswith("help")
            return is_drawn and lines <= len(rows) < lines + 4 and len(rows[-1]) >= columns

        laptop.wait_for(fits)
    page.set_viewport_size(LAPTOP["viewport"])

    keyboard.type("/")
    keyboard.press("Control+u")
    page.evaluate("navigator.clipboard.writeText('zebra crème yak')")
    keyboard.press("Control+v")
    laptop.wait_for("zebra crème yak")
    keyboard.press("Alt+w")
    laptop.wait_for(lambda text: "zebra crème" in text and "yak" not in text)
    keyboard.press("Enter")
    keyboard.press("Alt+t")
    laptop.wait_for("Tour")
    keyboard.press("Escape")
    laptop.wait_for(lambda text: "zebra" in text and "╭─ Tour" not in text)

    # Far more than one message may hold.
    names = [f"{a}{b}{c}ö" for a in "abcdefghij" for b in "klmnopqrst" for c in "uvwxyz" * 20]
    page.evaluate("text => navigator.clipboard.writeText(text)", "\n".join(names))
    keyboard.press("Control+o")
    keyboard.type("list paste\n")
    laptop.wait_for("Paste or type")
    keyboard.press("Control+v")
    keyboard.press("Control+d")
    laptop.wait_for(f"{len(names):,}")


def test_a_laptop_and_a_phone_follow_vote_and_play(visit, server, relay, tmp_path):
    (tour := tmp_path / "tour.toml").write_text(TOUR)
    laptop, phone = visit(LAPTOP), named(visit(PHONE), NICKNAME)
    phone.sees("has not started yet")
    seat_code(laptop)
    with server.present("--tour", tour, size=(100, 32)) as presenter:
        phone.sees("Which <b>letter</b> follows which.")
        laptop.wait_for(lambda text: "Your nickname" in text and "<b>letter</b>" in text)
        laptop.page.keyboard.type("heron\n")
        laptop.wait_for(lambda text: "heron · seat" in text and "<b>letter</b>" in text)
        phone.press("Raise hand")
        presenter.wait_for("1 hand")

        presenter.send("]")
        laptop.wait_for("What follows q?")
        laptop.page.keyboard.type("!1")
        phone.sees("Answers so far: 1")
        phone.press("u", exact=True)
        presenter.wait_for("2 answer")
        presenter.send("]")
        expect(phone.page.locator(".tally")).to_have_text("a1uyou1")
        presenter.send("]")
        phone.sees("You were right")
        laptop.wait_for("It is u.")

        presenter.send("]")
        phone.page.get_by_label("Your answer").fill("many")
        phone.press("Send")
        phone.sees("Answer with a number")
        phone.page.get_by_label("Your answer").fill("7")
        laptop.wait_for("How many will differ?")
        laptop.page.keyboard.type("!1\n")
        phone.sees("Answers so far: 1")
        relay.cut()
        phone.sees("The link has dropped")
        relay.is_up = True
        expect(phone.page.locator("#reconnecting")).to_be_hidden()
        phone.press("Send")  # what was being typed has outlasted a vote and a drop
        presenter.wait_for("2 answer")
        presenter.send("]]")
        phone.sees("You said: 7")

        presenter.send(f"{F9} ")
        presenter.wait_for("Which model")
        presenter.send("\r")
        presenter.wait_for("How many hidden")
        presenter.send("1\r")
        phone.press("q", exact=True)
        expect(phone.page.get_by_role("button", name="q", exact=True)).to_be_disabled()
        while phone.page.locator(".tiles .next").count():
            tiles = phone.page.text_content(".tiles")
            phone.press("Give up")
            expect(phone.page.locator(".tiles")).not_to_have_text(tiles)
        phone.sees("The model wins")
        expect(phone.page.locator(".board .yours")).to_contain_text(f"2{NICKNAME} (you)1/1")
        presenter.wait_for(NICKNAME)
    assert phone.page.evaluate("document.documentElement.scrollWidth") == 390
    phone.page.reload()
    phone.press("Your card")
    card = phone.download("Download the card").path().read_text()
    assert NICKNAME in card
    assert "you said u, and you were right" in card


def test_a_phone_keeps_its_seat_through_a_silent_link_and_a_new_tab(visit, server, relay):
    phone = visit(PHONE, "")
    phone.page.clock.install()
    phone.give_code(CODE)
    code = named(phone, "otter").page.inner_text("#seat-code")
    assert server.forked() == []
    relay.silence()
    for _ in range(2):
        phone.page.clock.fast_forward(6000)
    while len([url for url in phone.asked if url.startswith("ws")]) < 2:
        phone.page.clock.fast_forward(1000)
    expect(phone.page.locator("#reconnecting")).to_be_hidden()
    phone.press("Raise hand")
    phone.sees("Hand is up")

    again = Tab(phone.page.context, f"{relay.url}/#code={CODE}")
    expect(again.page.locator("#seat-code")).to_have_text(code)
    phone.sees("opened somewhere else")
    again.press("Full app")
    again.wait_for(f"otter · seat {code}")
    again.press("Simple page")
    again.sees("You're in!")
    server.close()
    again.sees("The room has closed")
    assert "otter" in again.download("Download the card").path().read_text()


def test_a_seat_from_another_day_gives_way_to_the_join_code(visit, relay):
    phone = visit(PHONE, "")
    phone.page.evaluate("localStorage.code = 'aaaa-aaaa'")
    phone.page.goto(f"{relay.url}/#code={CODE}")
    phone.sees("What should the room call you?")


def test_https(browser, tmp_path):
    cert, key = make_certificate(tmp_path)
    with (
        WebServer(tmp_path, "--cert", cert, "--key", key) as server,
        browser.new_context(**LAPTOP, ignore_https_errors=True) as context,
    ):
        laptop = Tab(context, f"{server.url}/#code={CODE}")
        seat_code(laptop)
        assert server.url.replace("https", "wss") + "/socket" in laptop.asked
