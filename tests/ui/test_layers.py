"""Layers, Attention on a text, and pretrained models in the app."""

import re
import time

import pytest

from tests.ui.harness import pasted, prose, visit
from tinylm_tui.core.errors import UserError
from tinylm_tui.core.networks.transformer import Trace
from tinylm_tui.display import mentioned, percent
from tinylm_tui.files import access
from tinylm_tui.files.pretrained import catalogue
from tinylm_tui.files.texts import ready_made_gpt
from tinylm_tui.ui.screens import layers as layers_screen

SMOL = "HuggingFaceTB/SmolLM2-135M"
PROMPT = "The white whale swam"


@pytest.fixture
def exported(cli, tmp_path):
    cli("export", "moby-dick", "whale")
    return str(tmp_path / "whale")


async def test_the_diagram_ends_in_the_models_own_chances_and_a_part_can_be_switched_off():
    gpt = ready_made_gpt().network
    ((tokens, chances),) = gpt.odds([tuple(gpt.tokenizer.encode(PROMPT))])
    best, chance = mentioned(gpt.tokenizer.label(tokens[0])), percent(chances[0])
    async with visit(screen="layers") as app:
        screen = await app.press("/", *PROMPT, "enter", "end")
        assert f"The favourite is {best}, at {chance}" in prose(screen)
        assert f"{gpt.parameters:,} weights in 3 layers" in screen
        await app.click("MLP")
        before, after = re.search(
            r"from (\S+%) to (\S+%)", prose(await app.press("space"))
        ).groups()
        assert before == chance != after
        assert "×××" in app.look()
        assert "×" not in await app.press("r")


async def test_an_open_head_and_attention_both_show_the_models_own_shares():
    gpt, trace = ready_made_gpt().network, Trace()
    gpt.read(tuple(gpt.tokenizer.encode(PROMPT)), trace=trace)
    shares = [percent(share) for share in trace.patterns[1][0, 2, -1].tolist()]
    async with visit(screen="layers") as app:
        await app.press("/", *PROMPT, "enter", "home", *["down"] * 3)
        screen = await app.press(*["right"] * 4, "enter")
        assert "Layer 2, head 3" in screen
        assert re.findall(r"[\d.<]+%", screen.split("softmax")[1]) == shares
        screen = await app.press("6", "@", *"ready", "enter", *PROMPT, "enter", *["down"] * 6)
        assert "head 3 of layer 2" in screen
        assert all(share in screen for share in shares)


async def test_the_names_transformer_can_be_followed_too():
    async with visit(screen="layers") as app:
        assert "from a menu of 27" in await app.press("m", *"transformer", "enter")
        assert "Map of its neighbours" in await app.press("home", "down", "enter")
        assert "cannot read that" in await app.press("escape", "/", "7", "enter")


async def test_a_prompt_past_the_context_is_explained():
    async with visit(screen="layers") as app:
        screen = await app.press(pasted("whale " * 300), "enter", "home")
        assert "outgrows the context" in screen


async def test_an_export_writes_and_scores_as_the_gpt_that_it_came_from(exported):
    async with visit(screen="write") as app:
        own = await app.press("/", *"Ahab", "escape", *"r" * 9)
        other = await app.press("m", *"another", "enter", pasted(exported), "enter")
        assert "model whale" in other
        assert (
            own.splitlines()[5:]
            == other.splitlines()[5:14] + own.splitlines()[14:15] + other.splitlines()[15:]
        )
        assert "may have read this text" in prose(await app.press("7"))
        assert re.search(r"whale +754,560 +- +\d\.\d{3}", app.look())
        assert "menu of 2,048" in await app.press("1")
        (process,) = app.workspace.pretrained.processes.values()
    with pytest.raises(UserError, match="was closed"):
        process.call(len)


async def test_a_models_name_is_never_shown_over_anothers_numbers(exported, monkeypatch):
    async with visit(screen="layers") as app:
        frames, keep = [], app.app.show
        app.app.show = lambda frame: keep(frame) or frames.append(app.look())
        lens = layers_screen._run
        monkeypatch.setattr(layers_screen, "_run", lambda *job: time.sleep(0.2) or lens(*job))
        await app.press("m", *"another", "enter", pasted(exported), "enter")
        named = [frame for frame in frames if frame.splitlines()[3].endswith(" whale ")]
        assert named and not any("ready-made, from" in frame for frame in named)


async def test_a_damaged_model_says_so_and_another_can_be_chosen(exported, tmp_path):
    (tmp_path / "whale/model.safetensors").write_bytes(b"nothing")
    async with visit(screen="write", pretrained=exported) as app:
        assert "damaged" in app.look()
        assert "Next piece" in await app.press("m", *"ready", "enter")


async def test_nothing_is_downloaded_before_its_size_is_agreed_to(monkeypatch):
    asked = []

    def download(name, progress):
        asked.append(name)
        raise UserError("The network is down.")

    monkeypatch.setattr(catalogue, "download_size", lambda name: 271_000_000)
    monkeypatch.setattr(catalogue, "download", download)
    async with visit(screen="write") as app:
        await app.press("m", *"135M", "enter")
        await app.until("is 271 MB")
        await app.press("n", "m", *"135M", "enter")
        await app.until("is 271 MB")
        assert asked == []
        assert "The network is down" in await app.press("y")
        assert asked == [SMOL]


async def test_a_guest_is_offered_no_pretrained_model(monkeypatch):
    monkeypatch.setattr(access, "is_locked", lambda: True)
    async with visit(screen="write") as app:
        screen = await app.press("m")
        assert "ready-made" in screen and "Smol" not in screen and "Another" not in screen


async def test_a_real_model_finds_paris_and_has_a_head_that_copies():
    catalogue.download(SMOL)
    async with visit(screen="layers", pretrained=SMOL) as app:
        assert "Its final answer, ␣Paris" in prose(app.look())
        assert "134,515,008 weights in 30 layers" in app.look()
        assert re.search(r"Here it gives \S+ to ␣ball", prose(await app.press("6", *"%%%")))


def test_the_option_is_refused_where_it_cannot_work(cli):
    assert "not for guests" in cli("--pretrained", SMOL, "--guest", status=2).err
    assert "after the command" in cli("--pretrained", SMOL, "next", status=2).err
