import json
import re
import subprocess

import numpy as np
import pytest

from tests.terminal import PROGRAM
from tests.ui.harness import pasted, prose, visit
from tinylm_tui.core.networks.layers import softmax
from tinylm_tui.core.prose import split_text
from tinylm_tui.core.sampling import Sampler
from tinylm_tui.display import mentioned, percent
from tinylm_tui.files.source import bundled
from tinylm_tui.files.texts import ready_made_gpt
from tinylm_tui.ui.widgets.ruler import landing_figures

RHYME = "the cat sat on the mat and the dog sat on the log " * 3


def side(app):
    return app.app.lesson._side(app.app.lesson.settings)


def inks(app, wanted):
    return "".join(text for row in app.app.lesson.rows[4:13] for text, ink in row if wanted in ink)


async def test_the_chances_follow_the_typing_and_are_the_models_own():
    gpt = ready_made_gpt().network
    async with visit(screen="write") as app:
        await app.press("/")
        for typed, more in (("The white", "The white"), ("The white whale", " whale")):
            screen = await app.press(*more)
            ((tokens, chances),) = gpt.odds([tuple(gpt.tokenizer.encode(typed))])
            best = gpt.tokenizer.label(tokens[0]).replace(" ", "␣")
            assert f"next is {mentioned(best)}, at {percent(chances[0])}" in prose(screen)
        assert "ends in a space" in await app.press(" ")


async def test_it_writes_what_the_command_writes():
    options = ["--checkpoint", "moby-dick", "--tokens", "12", "-n", "1", "--json"]
    async with visit(screen="write") as app:
        await app.press("/", *"Ahab", "escape", *"r" * 12)
        for keys, dials in ("", ["--temperature", "0.7"]), ("+++k", ["--top-k", "50"]):
            await app.press(*keys)
            printed = subprocess.check_output([PROGRAM, "sample", "Ahab", *options, *dials])
            assert side(app).writing.text == json.loads(printed)[0]["text"]


async def test_it_streams_until_escape():
    async with visit(screen="write") as app:
        before = side(app).writing.text
        app.send("f")
        await app.until("stop")
        await app.until("▶ it reads")
        assert "Space write" in await app.press("escape")
        after = side(app).writing.text
        assert after.startswith(before)
        assert len(after) > len(before)
        assert (await app.press("home", "end"), side(app).writing.text)[1] == after


async def test_another_piece_can_be_taken_anywhere_and_that_can_be_undone():
    async with visit(screen="write") as app:
        whole = side(app).writing
        assert "What could have come" in await app.press(*["left"] * 5)
        guess = side(app).guess
        await app.press("down", "enter")
        other = guess.odds.tokens[guess.taken + 1]
        assert side(app).writing.tokens == (*whole.tokens[:-5], other)
        await app.press("+", "r")
        assert side(app).writing.tokens[:-1] == (*whole.tokens[:-5], other)
        await app.press("-", "u")
        assert side(app).writing.tokens == whole.tokens


async def test_tints_are_the_surprises_and_the_window_is_marked():
    gpt = ready_made_gpt().network
    async with visit(screen="write") as app:
        await app.press("c", *"r" * 130)
        shown, tokens = side(app), side(app).writing.tokens
        contexts = [Sampler(gpt).context_after(tokens[:end]) for end in range(len(tokens))]
        chances = softmax(gpt.logits(contexts).T)[np.arange(len(tokens)), tokens]
        assert np.allclose(shown.surprises, -np.log(chances), atol=1e-3)
        assert shown.guess.first_read == 32
        assert "▶" + shown.writing.texts[32].strip() in app.look()
        rare = [
            text
            for text, chance in zip(shown.writing.texts, chances, strict=True)
            if chance < 0.003
        ]
        assert re.sub("[ ↵]", "", inks(app, "ramp6")) == re.sub("\\s", "", "".join(rare))


async def test_word_counts_write_too_and_what_they_copy_is_underlined():
    async with visit(text=RHYME, screen="write") as app:
        await app.press("m", *"word", "enter", "/", *"The dog", "escape", "r", "r")
        assert inks(app, "underline") == "sat on"
        assert side(app).writing.text == "The dog sat on"
        assert "know nothing that follows" in await app.press("/", *" zebra", "escape", "r")


async def test_a_long_run_from_the_book_is_underlined_but_not_where_it_was_typed():
    assert (
        "and nothing particular to interest me" in split_text(bundled("moby-dick").data.decode())[0]
    )
    async with visit(screen="write") as app:
        await app.press("/", *"and nothing particular to interest", "escape")
        assert inks(app, "underline") == ""
        guess = side(app).guess
        labels = [side(app).tokenizer.label(token) for token in guess.odds.tokens]
        await app.press(*["down"] * labels.index(" me"), "enter")
        assert inks(app, "underline") == " me"


async def test_two_sides_share_their_rolls_and_keep_their_own_texts():
    async with visit(screen="write", size=(120, 36)) as app:
        left = side(app).writing.text
        await app.press("v")
        assert side(app).writing.text == left
        await app.press("/", "ctrl+u", *"Ahoy", "escape", "r", "o")
        assert side(app).writing.text.startswith(left)
        assert "││ Ahoy" in app.look()
        assert "word counts, from story" in await app.press("m", *"word", "enter")


async def test_a_paste_keeps_its_lines_and_too_long_a_one_says_so():
    async with visit(screen="write") as app:
        await app.press(pasted("one\r\n[b]two\x1b"), "ctrl+j", "x", "escape")
        assert side(app).writing.text == "one\n[b]two\x1b\nx"
        await app.press(pasted(" more"), "escape")
        assert side(app).writing.text.endswith("x more")
        assert "holds 10,000 characters" in await app.press(pasted("ab " * 9000))


async def test_a_gpt_is_trained_scored_written_with_and_kept():
    async with visit(screen="write") as app:
        await app.press("t", "f")
        assert "memorising" in await app.press(trained=True)
        assert "Map of pieces" in app.look()
        assert "Looking back" in await app.press("b")
        screen = await app.press("7")
        assert all(
            row in screen for row in ("per character", "uniform", "kneser-ney-8", "gpt-last")
        )
        run = app.workspace.run("gpt")
        assert f"{run.progress.best.held_out:.3f}" in re.search(" gpt  .*", screen)[0]
        assert "per letter" in await app.press("v")
        assert "gpt, from story" in await app.press("8")
        assert side(app).tokenizer.pieces == run.data.tokenizer.pieces
    async with visit(text=RHYME) as app:
        assert "Opened gpt at step 300, with its data: story" in await app.press("ctrl+l", "enter")


@pytest.mark.slow
async def test_the_long_preset_and_a_sweep_start_in_the_app():
    async with visit(screen="train", text=RHYME * 9) as app:
        await app.press("m", "m", "x")
        assert app.workspace.run("gpt").recipe.layers == 3
        await app.press("x", "w", *"layers", "enter", trained=True)
        assert [run.recipe.layers for run in app.workspace.runs()] == [1, 2, 3, 4]


def test_a_roll_is_seen_to_lie_in_its_stretch_however_thin():
    chances = np.array([0.91889, 0.00003, 0.08108])
    assert landing_figures(chances, 0.918905, 1) == {
        "roll": "0.918905",
        "begin": "0.918890",
        "end": "0.918920",
    }


async def test_a_key_after_a_change_of_model_acts_on_the_new_one_even_during_training():
    async with visit(screen="write", text=RHYME) as app:
        await app.press("4", "p", "p", "space", "8", "/", *"the cat", "escape")
        await app.press("m", *"word", "enter", "enter")
        assert side(app).writing.text == "the cat sat"


async def test_train_and_scores_agree_on_the_counts_that_a_gpt_has_to_beat():
    async with visit(text=bundled("moby-dick").data.decode()[:500_000], screen="train") as app:
        rival = re.search(r"kneser-ney-8 (\S+)", await app.press("m", "m"))[1]
        assert rival in re.search("kneser-ney-8 .*", await app.press("7", "v"))[0]
