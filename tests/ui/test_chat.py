import json
import re

import pytest

import tinylm_tui
from tests.samples import HOSTILE
from tests.ui.harness import pasted, prose, visit
from tinylm_tui.files import checkpoints
from tinylm_tui.files.source import bundled_path
from tinylm_tui.lessons.chat import stages as recipes
from tinylm_tui.lessons.chat.world import World, made_up_facts

WORLD = World(made_up_facts(1), 1)
TABLE = "name,ruler\nOz,Ozma\n[b]Ev,Evardo\nIx,Zixi\nMo,a king\n"


@pytest.fixture
def short_stages(monkeypatch):
    for name in recipes.TAUGHT_STAGES:
        monkeypatch.setitem(
            recipes._RECIPES, name, recipes.replace(recipes._RECIPES[name], steps=20)
        )


def line_of(screen, stage):
    return prose(next(line for line in screen.splitlines() if line.startswith(f"│ {stage} ")))


def share(screen, measure, column):
    return int(re.findall(r"(\d+)%", next(s for s in screen.splitlines() if measure in s))[column])


async def test_it_opens_on_the_ready_made_stages_with_marks_chances_and_sources():
    query = WORLD.suggestions[0]
    async with visit(size=(120, 36)) as app:
        screen = await app.press("0")
        assert query.text in screen and WORLD.sentences(query.name, "home")[0] in screen
        assert "✗ wrong" in line_of(screen, "pretrain")
        assert line_of(screen, "tune") == f"tune ✓ right It lives in the {query.truth}."
        assert re.search(f"␣{query.truth} +▇+ +9", screen)
        screen = await app.press("right")
        assert "! invented" in line_of(screen, "tune") and "? declined" in line_of(
            screen, "decline"
        )
        assert f"not in its text: {WORLD.strangers[0]}" in screen
        assert "✓ right" in line_of(await app.press("l"), "decline")
        assert "<|system|> Note : ␣" in await app.press("t")


async def test_a_typed_question_goes_on_from_the_last_and_a_closed_box_keeps_it():
    name = WORLD.suggestions[0].name
    async with visit(screen="chat") as app:
        screen = await app.press("/", *"what does it", "escape", "/", *" eat", "enter")
        assert f"✓ right It eats {WORLD.facts.values[name, 'food']}." in line_of(screen, "tune")
        screen = await app.press("n", *"What does it eat?", "enter")
        assert "not marked" in screen and name not in screen.split("╭")[1]
        await app.press(
            "n", pasted(HOSTILE[:150].replace("\n", " ").replace("\r", " ")), "enter", "t"
        )
        await app.press("o", pasted(HOSTILE), "ctrl+d")


async def test_picks_shift_other_answers():
    async with visit(screen="chat") as app:
        assert "Great question!" in await app.press("p")
        assert "Pick the better" in await app.press("space")
        screen = await app.press(*"bbbaa", "space", trained=True)
        assert share(screen, "flatters ", 2) == 0 and share(screen, "all      flatters", 3) > 70
        assert share(screen, "stranger invented", 3) < 30
        assert "✓ right Great question! It lives" in line_of(screen, "prefer")
        screen = await app.press("p", "left", "left", *"bb", "space", trained=True)
        assert share(screen, "stranger invented", 3) > 70


async def test_a_changed_world_is_trained_stage_by_stage_and_kept(short_stages):
    async with visit(screen="chat") as app:
        screen = await app.press("f", "ctrl+u", *"Pip, Home, moon", "enter")
        assert (
            "Where does Pip live?" in screen and line_of(screen, "pretrain") == "pretrain not yet"
        )
        assert "Pip lives in the moon." in prose(await app.press("space", trained=True))
        assert "not yet" not in line_of(await app.press("space", trained=True), "tune")
        assert "a GPT, from the world" in await app.press("8", "m")
    async with visit() as app:
        await app.press("ctrl+l", "down", "enter")
        assert "with its world" in prose(await app.settled())
        assert app.app.lesson.settings.facts.values["Pip", "home"] == "moon"


async def test_a_teachers_table_is_pasted_read_and_exported(short_stages, tmp_path):
    async with visit() as app:
        await app.press("ctrl+o", *"facts paste", "enter")
        assert "4 facts about 4 names" in await app.press(pasted(TABLE), "ctrl+d")
        assert "The ruler of [b]Ev is Evardo." in prose(await app.press("w"))
        await app.press("escape")
        for _ in range(3):
            assert "creature" not in await app.press("space", trained=True)
        assert "Which answer is better?" in await app.press("space")
        await app.press("ctrl+p", *"facts as csv", "enter")
        await app.press("ctrl+u", pasted(str(tmp_path / "f.csv")), "enter")
        assert (tmp_path / "f.csv").read_text("utf-8-sig") == TABLE


async def test_base_beside_instruct_with_a_system_prompt_and_notes(tmp_path):
    tinylm_tui.load("moby-dick").export(base := tmp_path / "whale")
    tinylm_tui.load(bundled_path("assistant/tune.safetensors")).export(
        tuned := tmp_path / "pip-instruct"
    )
    async with visit(screen="chat", size=(120, 36), pretrained=str(tuned)) as app:
        app.workspace.pretrained.open(str(base))
        app.app.go_to("chat", model="pretrained")
        screen = await app.press("right", "left")
        assert re.search("whale ─+ base .*pip-instruct ─+ tuned", screen) and "✓ right" in screen
        assert "! invented" in await app.press("right")
        name = WORLD.strangers[0]
        screen = await app.press("s", *f"Note: {name} lives in the cave.", "enter")
        assert "It lives in the cave." in screen
        assert "<|system|> Note" in await app.press("t")
        assert "<|" not in await app.press("up")  # the base model gets the words alone


async def test_a_gpt_that_was_tuned_on_chats_opens_without_them(cli, tmp_path):
    said = [{"role": "user", "content": "Ahoy?"}, {"role": "assistant", "content": "Aye!"}]
    (tmp_path / "c.jsonl").write_text(json.dumps(said))
    before = bundled_path("assistant/tune.safetensors")
    cli(
        "train",
        "--fine-tune",
        before,
        "--text",
        "c.jsonl",
        "--steps",
        40,
        "--rate",
        0.03,
        "--out",
        "c.st",
    )
    (tmp_path / "c.jsonl").unlink()
    assert checkpoints.load(str(tmp_path / "c.st")).facts is None
    async with visit() as app:
        await app.press("ctrl+l", pasted(str(tmp_path / "c.st")), "enter")
        assert "Aye!" in await app.press("n", *"Ahoy?", "enter")


@pytest.mark.parametrize("size", [(80, 24), (200, 50)])
async def test_every_sentence_fits(size):
    async with visit(screen="chat", size=size) as app:
        for key in [*"tte", "down", "down", "down", "e", "down", "down", "down", *"ppx", "down"]:
            assert "…" not in (await app.press(key)).splitlines()[2], app.look()


async def test_the_chosen_stage_is_the_one_that_is_saved():
    async with visit(screen="chat") as app:
        assert "This saves decline at step" in await app.press("down", "ctrl+s")
