import re
from pathlib import Path

import pytest

from tests.samples import PUPILS, SHORT_TEXT
from tests.ui.harness import prose, read_tour, visit
from tinylm_tui.core.errors import UserError
from tinylm_tui.core.training import Run
from tinylm_tui.tour.facts import FACTS

TOWNS = "омск\nтомск\nкурск\nтверь\nпермь\nсочи\nтула\nорёл\nчита\nуфа"
STEP = '[[step]]\ntitle = "One"\nscreen = "{screen}"\nsay = "{say}"\n'


def tour_file(tmp_path, text):
    (tmp_path / "mine.toml").write_text(text, "utf-8-sig")
    return str(tmp_path / "mine.toml")


@pytest.mark.parametrize(
    "data",
    [
        pytest.param((None, None), id="bundled"),
        pytest.param(("\n".join(PUPILS), SHORT_TEXT), id="own", marks=pytest.mark.slow),
        pytest.param((TOWNS, "Кот спит. Кот ест рыбу."), id="cyrillic", marks=pytest.mark.slow),
    ],
)
async def test_every_step_fits_and_is_the_same_forwards_and_backwards(data):
    tour = read_tour("")
    scenes = sum(len(step.scenes) for step in tour)
    async with visit(*data, tour=tour) as app:
        forwards = [app.look()] + [await app.press("pagedown") for _ in range(scenes - 1)]
        assert f"{len(tour)}/{len(tour)}" in forwards[-1]
        for screen in forwards:
            caption = "".join(screen.splitlines()[2:5])
            assert not any(sign in caption for sign in ("…", "$", "does not work", "Working")), (
                screen
            )
            assert "╭" in screen
        for expected in reversed(forwards[:-1]):
            closed = re.sub("! answer: .*", "The answer has been shown.".ljust(79), expected)
            assert await app.press("pageup") == closed
        assert await app.press("ctrl+g", *"fair test", "enter") in forwards


async def test_captions_are_computed_from_the_data():
    async with visit("xy\nxy\nxz", tour=read_tour("")) as app:
        assert "in 3 items" in prose(await app.press("ctrl+g", *"counting pairs", "enter"))
        assert "After y comes the end, 2 times in 2." in await app.press("]")


async def test_a_live_caption_follows_the_screen_and_the_tour_keys_work_while_typing():
    async with visit(tour=read_tour("short")) as app:
        assert "Tour 2/12" in await app.press(*"cats 2", "]")
        assert "but 3 tokens here" in prose(await app.press(*"fox"))
        assert "Tour 1/12" in await app.press("[")


async def test_a_live_caption_survives_a_screen_that_lacks_its_facts():
    async with visit(tour=read_tour("")) as app:
        caption = (await app.press("ctrl+g", *"logits", "enter")).splitlines()[2:5]
        assert (await app.press("m")).splitlines()[2:5] == caption


async def test_on_a_short_list_the_tour_shows_a_network_before_it_memorises(short_list):
    async with visit("\n".join(short_list), tour=read_tour("")) as app:
        await app.press("ctrl+g", *"fair test", "enter")
        workspace = app.app.session.workspace
        shown = workspace.run("three-letter").snapshot
        whole = Run(shown, workspace.list.names)
        whole.advance(shown.recipe.steps)
        assert whole.progress.memorising
        assert shown.step == whole.progress.best.step


async def test_the_tour_leaves_your_own_work_alone():
    async with visit(screen="train") as app:
        await app.press("s", "3", "-", trained=True)
        own = await app.press("4")
        await app.press("ctrl+g", *"logits", "enter")
        assert "Tour 17/" in app.look()
        await app.press("escape")
        assert await app.press("4") == own
        assert "temperature 0.9" in await app.press("3")
        assert "the tour's three-letter" in await app.press("]", "ctrl+s")
        assert "step 301/" in await app.press("escape", "s", trained=True)
        assert "step 301/" in await app.press("escape", "]")
        await app.press("]", "escape")
        assert [run.step for run in app.workspace.runs()] == [1, 301]


async def test_while_a_step_trains_it_says_so_and_cannot_be_played(tmp_path):
    step = STEP.format(screen="scores", say="Against $winner.")
    step += 'set = { game = true, model = "three-letter" }\ntrained = { three-letter = 30000 }'
    async with visit(
        tour=read_tour(tour_file(tmp_path, STEP.format(screen="tokens", say="Hi") + step))
    ) as app:
        app.send("]", *"aeiou")
        assert "Beat the model" not in await app.until("Training three-letter for this step:")
        assert "Beat the model" in await app.settled()
        assert app.app.lesson.settings.guesses == ()


@pytest.mark.parametrize("setting", ['row = "z"', 'column = "Z"', 'follow = "z"'])
async def test_a_letter_that_the_list_lacks_is_named(tmp_path, setting):
    step = STEP.format(screen="train" if "follow" in setting else "counts", say="Of $names.")
    async with visit(
        "ab", tour=read_tour(tour_file(tmp_path, f"{step}set = {{ {setting} }}"))
    ) as app:
        assert 'does not work on this data. No item has "z".' in prose(app.look())


async def test_the_captions_agree_with_the_numbers_on_the_bundled_names():
    async with visit(tour=read_tour()) as app:

        async def caption(title, *more):
            return prose(
                "\n".join((await app.press("ctrl+g", *title, "enter", *more)).splitlines()[2:5])
            )

        assert re.match("(8|9|10) of them", await caption("further back", "]"))
        assert "the network is worse than that" in await caption("fair test")
        assert "better than counts-3" in await caption("network needs")
        assert "better than the best counting" in await caption("context pays")


def test_the_released_tour_still_opens():
    assert len(read_tour(Path(__file__).parents[1] / "fixtures" / "released-tour.toml")) == 25


@pytest.mark.parametrize(
    ("screen", "fact"), [("train", "$parameters"), ("scores", "$held_out_loss")]
)
async def test_a_ready_transformer_is_the_ready_made_one(tmp_path, screen, fact):
    step = STEP.format(screen=screen, say=f"Is {fact}.")
    step += 'set = { model = "transformer" }\ntrained = { transformer = "ready" }'
    async with visit(tour=read_tour(tour_file(tmp_path, step))) as app:
        ready = app.workspace.list.ready_made()
        assert app.app.session.workspace.run("transformer").network is ready.network
        value = (
            ready.network.parameters
            if screen == "train"
            else round(ready.progress.best.held_out, 2)
        )
        assert f"Is {value:,}." in app.look()


async def test_a_teacher_can_use_every_fact(tmp_path):
    facts = {name: f for name, f in FACTS.items() if f.screens != ("train", "scores")}  # of sums
    steps = (
        STEP.format(screen=[*f.screens, "counts"][0], say=f"Is ${name}.")
        + ('trained = { transformer = "ready" }\n' if f.screens == ("attention",) else "")
        + ('set = { model = "one-letter" }\n' if name == "grid_likeness" else "")
        for name, f in facts.items()
    )
    async with visit("a", "a", tour=read_tour(tour_file(tmp_path, "".join(steps)))) as app:
        for name in facts:
            assert app.look().splitlines()[2].startswith(" Is "), name
            assert "…" not in app.look().splitlines()[2], name
            await app.press("]")


@pytest.mark.parametrize(
    ("second", "message"),
    [
        (STEP.format(screen="cuonts", say="Hi"), 'step 2: .*Did you mean "counts"'),
        (STEP.format(screen="counts", say="$nmaes"), 'step 2: .*Did you mean "names"'),
        (STEP.format(screen="counts", say="${__import__('os')}"), "step 2: a \\$ must"),
        (STEP.format(screen="counts", say="$copied"), "step 2: .*only on the words"),
        (STEP.format(screen="counts", say="long " * 60), "step 2: say has 299"),
        (STEP.format(screen="counts", say=""), "step 2: it needs say"),
        (STEP.format(screen="sample", say="Hi") + "set = { temperature = -1 }", "step 2: .*from 0"),
        (
            STEP.format(screen="sample", say="Hi") + 'set = { context = "2" }',
            "step 2: .*whole number",
        ),
        (STEP.format(screen="sample", say="Hi") + "set = 3", "step 2: set must be a table"),
        (
            STEP.format(screen="train", say="Hi") + "trained = { transformer = [] }",
            "step 2: .*a step",
        ),
        (STEP.format(screen="train", say="Hi") + "sya = 1", "step 2: there is no key"),
        (STEP.format(screen="counts", say="Hi") + 'set = { row = "ab" }', "step 2: .*one letter"),
        (
            STEP.format(screen="scores", say="Hi") + 'set = { model = "one-letter" }',
            "step 2: one-letter has not learned",
        ),
        ("[[step]\n", "not valid TOML.*line 5"),
    ],
)
def test_a_mistake_is_reported_with_its_step_and_cause(tmp_path, second, message):
    with pytest.raises(UserError, match=message):
        read_tour(tour_file(tmp_path, STEP.format(screen="tokens", say="Hi") + second))
