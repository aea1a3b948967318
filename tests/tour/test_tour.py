import pytest

from tests.samples import PUPILS, SHORT_TEXT
from tests.ui.harness import prose, visit
from tinylm_tui.core.errors import UserError
from tinylm_tui.tour.facts import FACTS
from tinylm_tui.tour.script import read_tour

STEP = '[[step]]\ntitle = "One"\nscreen = "{screen}"\nsay = "{say}"\n'


def tour_file(tmp_path, text):
    (tmp_path / "mine.toml").write_text(text, "utf-8-sig")
    return str(tmp_path / "mine.toml")


@pytest.mark.parametrize(
    "data", [(None, None), ("\n".join(PUPILS), SHORT_TEXT)], ids=["bundled", "own"]
)
async def test_every_step_fits_and_is_the_same_forwards_and_backwards(data):
    tour = read_tour("")
    scenes = sum(len(step.scenes) for step in tour)
    async with visit(*data, tour=tour) as app:
        forwards = [app.look()] + [await app.hurry("pagedown") for _ in range(scenes - 1)]
        assert f"{len(tour)}/{len(tour)}" in forwards[-1]
        for screen in forwards:
            caption = "".join(screen.splitlines()[2:5])
            assert not any(sign in caption for sign in ("…", "$", "does not work")), screen
            assert "╭" in screen
        for expected in reversed(forwards[:-1]):
            assert await app.hurry("pageup") == expected
        assert await app.hurry("ctrl+g", *"fair test", "enter") in forwards


async def test_captions_are_computed_from_the_data():
    async with visit("xy\nxy\nxz", tour=read_tour("")) as app:
        assert "in 3 names" in prose(await app.hurry("ctrl+g", *"counting pairs", "enter"))
        assert "After y comes the end, 2 times in 2." in await app.hurry("]")


async def test_the_tour_leaves_your_own_work_alone():
    async with visit(screen="train") as app:
        await app.hurry("s", "3", "-", trained=True)
        own = await app.hurry("4")
        await app.hurry("ctrl+g", *"logits", "enter")
        assert "Tour 13/" in app.look()
        await app.hurry("escape")
        assert await app.hurry("4") == own
        assert "temperature 0.9" in await app.hurry("3")
        assert "Tour 13/" in await app.hurry("]")


async def test_a_teacher_can_use_every_fact(tmp_path):
    steps = (
        STEP.format(screen=f.screen or "counts", say=f"Is ${name}.") for name, f in FACTS.items()
    )
    async with visit("a", "a", tour=read_tour(tour_file(tmp_path, "".join(steps)))) as app:
        for name in FACTS:
            assert app.look().splitlines()[2].startswith(" Is "), name
            assert "…" not in app.look().splitlines()[2], name
            await app.hurry("]")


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
        ("[[step]\n", "not valid TOML.*line 5"),
    ],
)
def test_a_mistake_is_reported_with_its_step_and_cause(tmp_path, second, message):
    with pytest.raises(UserError, match=message):
        read_tour(tour_file(tmp_path, STEP.format(screen="tokens", say="Hi") + second))
