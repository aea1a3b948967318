import re

import pytest

import tinylm_tui
from tests.tour.test_tour import STEP, tour_file
from tests.ui.harness import prose, read_tour, visit
from tinylm_tui.core.errors import UserError
from tinylm_tui.files.pretrained import catalogue


@pytest.fixture(autouse=True)
def nothing_downloaded(monkeypatch):
    monkeypatch.setattr(catalogue, "is_cached", lambda name: False)


def percent(truth):
    return float(truth.rstrip("%"))


@pytest.mark.slow
async def test_offline_every_caption_fits_and_agrees_with_the_numbers():
    steps, said = read_tour("assistants"), {}
    async with visit("xy\nxz", tour=steps) as app:
        tour = app.app.tour
        while True:
            caption = prose(" ".join(app.look().splitlines()[2:5]))
            assert not re.search(r"[…$]|does not work|Working", caption), app.look()
            said[tour.caption.title] = tour.truth or caption
            if tour.position[0] + 1 == len(steps):
                break
            await app.press("]")
        assert not app.workspace.runs() and len(app.workspace.list.names) == 2
    assert "download SmolLM2" in said["A real model's next words"]
    assert said["How does it write?"] == "whale"
    assert float(said["Does bigger help?"]) < 2.25
    assert (
        percent(said["Can it learn to add?"]) > 95 > 5 > percent(said["Has it understood adding?"])
    )
    assert percent(said["It knows, but does it answer?"]) < 5
    assert percent(said["Where does bias come from?"]) > 25  # a fair guess gets one in twelve
    assert said["Why does it make things up?"] == "invented"
    assert (said["Giving it the page"], said["A new conversation"]) == ("right", "no")
    for title in (
        "How does it come to answer?",
        "Teaching it to decline",
        "Why does it flatter?",
        "Pleasing, and wrong",
    ):
        assert percent(said[title]) > 70, title


async def test_the_first_tour_leads_on_to_this_one():
    async with visit(tour=read_tour("short")) as app:
        assert "Tour 12/12" in await app.press("ctrl+g", *"real llm", "enter")
        assert "How does it write?" in await app.press("]")


async def test_a_step_uses_a_downloaded_model_and_closes_it_again(tmp_path, monkeypatch):
    tinylm_tui.load("moby-dick").export(folder := str(tmp_path / "whale"))
    step = STEP.format(screen="layers", say="$model_name says $final_guess.")
    step += 'set = { model = "pretrained", prompt = "It was Moby" }'
    async with visit(tour=read_tour(tour_file(tmp_path, step))) as app:
        assert "This step needs a real model" in app.look()
        monkeypatch.setattr(catalogue, "OFFERED", [catalogue.Offer(folder, 0, 0, chats=False)])
        monkeypatch.setattr(catalogue, "is_cached", lambda name: True)
        assert "whale says Dick." in await app.press("[")
        await app.press("escape")
        assert not app.workspace.pretrained.processes
        assert "whale says Dick." in await app.press("]")


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ('set = { picks = "abc" }', "picks must be up to 10"),
        ('list = "sum"', 'Did you mean "sums"'),
        ('otherwise = { say = "Hi" }', "otherwise is for a step that"),
        ('then = "assistant"', 'Did you mean "assistants"'),
    ],
)
def test_a_mistake_is_reported(tmp_path, more, message):
    with pytest.raises(UserError, match=message):
        read_tour(tour_file(tmp_path, STEP.format(screen="chat", say="Hi") + more))


async def test_moving_on_does_not_throw_away_the_training_that_is_under_way(tmp_path):
    step = (
        STEP.format(screen="chat", say="Is $finished.")
        + 'set = { stage = "pretrain", stages = 1 }\n'
    )
    async with visit(
        tour=read_tour(tour_file(tmp_path, STEP.format(screen="tokens", say="Hi") + step * 2)),
        seed=7,
    ) as app:
        app.send("]")
        await app.until("Training pretrain")
        run = app.workspace.trainer.running
        app.send("]")
        await app.until("Tour 3/3")
        assert [*app.workspace.trainer.runs] == [run]
        await app.press("escape", trained=True)
        assert not app.workspace.trainer.runs
