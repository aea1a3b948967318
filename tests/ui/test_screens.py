import re

import pytest

from tests.samples import PUPILS, SHORT_TEXT, load_list
from tests.ui.harness import prose, visit
from tinylm_tui.lessons.game import hidden_item
from tinylm_tui.screen_names import SCREENS
from tinylm_tui.ui.warm_up import warm_up


def names_on(screen):
    return re.findall(r"^│ [ ▶] ?\d+ ([a-z]+)", screen, re.MULTILINE)


async def test_tokens_cuts_at_every_key_and_steps_the_merges():
    async with visit() as app:
        assert "menu of 226" in app.look()
        screen = await app.press("f", "o", "x", "space", "2")
        assert "│ fox 2" in screen
        assert "4 as letters, 2 as pieces or 2 as words" in prose(screen)
        assert "no merges" in await app.press("escape", "home")
        screen = await app.press("up")
        assert "merge 1: h + e → he" in screen
        assert "menu of 27" in screen
        assert "│ fox 2" in await app.press("2", "1")


async def test_the_pieces_menu_says_when_it_runs_out():
    async with visit(text=SHORT_TEXT) as app:
        assert "no pair is left" in app.look()


async def test_counts_shows_the_whole_grid_and_a_cell():
    async with visit(screen="counts") as app:
        screen = app.look()
        assert "u follows q 206 times in 272" in screen
        assert all(part in screen for part in ("69.2%", "quinn", "│. a ", "│z ", "y z", "2.4548"))
        assert "75.7%" in await app.press("space")
        assert "impossible" in await app.press("right", "right", "right")
        assert "a follows the start" in await app.press(".")
        assert app.app.is_running


async def test_sample_agrees_with_the_command_line(cli):
    async with visit(screen="sample", seed=4, size=(120, 36)) as app:
        first, second = names_on(app.look()), names_on(await app.press("space"))
        assert first + second == cli("sample", "-n", 20, "--seed", 4).out.split()
        options = "--seed", 4, "--context", 2, "--temperature", 0.9, "--top-k", 20, "--top-p", 0.95
        screen = await app.press("r", ">", "-", "k", "p", "/", "j", "o", "enter")
        assert names_on(screen) == cli("sample", "jo", *options).out.split()
        assert "of 729 contexts seen" in screen


async def test_sample_explains_its_surprises():
    async with visit(screen="sample") as app:
        assert "cut off" in app.look()
        screen = await app.press(*"-" * 10)
        assert "all ten names are the same" in prose(screen)
        assert 'Nothing in the list has "7"' in await app.press("/", "7")


async def test_step_mode_rolls_one_letter_at_a_time():
    async with visit(screen="sample") as app:
        whole = names_on(app.look())[0]
        assert names_on(await app.press("s", "space", "space")) == [whole[:3]]
        assert f"lands on {whole[2]}" in app.look()


async def test_add_one_is_what_leads_a_long_context_astray(cli):
    async with visit(screen="sample") as app:
        lost, reciting = await app.press(*">>>>"), await app.press("a")
        assert names_on(reciting) == cli("sample", "--context", 5, "--no-add-one").out.split()
        assert (lost.count("in the data") <= 2, reciting.count("in the data") >= 7) == (True, True)
        assert 'No item begins with "qqq"' in await app.press("/", *"qqq")


async def test_train_steps_finishes_rewinds_and_keeps_the_run_after_a_reset():
    async with visit(screen="train") as app:
        assert "step 0/30,000" in app.look()
        assert "step 2/30,000" in await app.press("s", "s", trained=True)
        screen = await app.press("f", trained=True)
        assert "finished" in screen
        assert re.search("better than counts-1 .* worse than counts-3", prose(screen))
        assert re.search("nearest to a: [eiou]", await app.press("/", "a"))
        assert "Looking back at step 0" in await app.press("home")
        assert "step 30,001/30,001" in await app.press("s", trained=True)
        assert "step 0/30,000" in await app.press("r")
        assert "model three-letter" in await app.press("3", "m")
        assert "three-letter" in await app.press("7")


@pytest.mark.parametrize("keys", ["", "mm"], ids=["three-letter", "one-letter"])
async def test_the_inside_is_revealed_a_row_at_a_time(keys):
    async with visit(screen="train") as app:
        await app.press(*keys)
        while "one-letter" not in app.look().splitlines()[3] and keys:
            await app.press("m")
        assert not re.search(r"[+-]\d\.\d\d|\d%", await app.press("i"))
        screens = [prose(await app.press("enter")) for _ in range(7)]
        assert ("288 weights" in screens[1], "729 weights" in screens[0]) == (not keys, bool(keys))
        assert "One step later" in screens[-1]
        assert "One step later" not in await app.press("backspace")


async def test_a_wrecked_run_says_so_and_one_key_goes_back():
    async with visit(screen="train") as app:
        await app.press("f", trained=True)
        good = app.workspace.run("three-letter").frames[-1].losses.training
        assert "about as good" in await app.press("u")
        assert "is wrecked" in await app.press(*"LLLL", "f", trained=True)
        assert "rate 0.01" in await app.press("u")
        assert "wrecked" not in app.look()
        assert app.workspace.run("three-letter").frames[-1].losses.training <= good + 0.02
        assert "wrecked" not in await app.press("s", trained=True)


async def test_items_are_called_names_only_when_they_are():
    async with visit("h2o\nnacl\nco2", size=(120, 36)) as app:
        for key in "23467 ":
            assert not re.search(r"\bnames?\b", (await app.press(key)).lower()), key


async def test_a_list_that_keeps_its_case_is_typed_in_its_case():
    async with visit(load_list("CO\nCo\nNaCl", keep_case=True), screen="counts") as app:
        assert "After C" in await app.press("C")
        assert "After o" in await app.press("o")
        assert 'after "Na"' in await app.press("3", ">", "/", "N", "a")


async def test_whatever_looks_choosable_can_be_clicked():
    async with visit(size=(120, 36)) as app:
        assert "After q" in await app.click("2 Counts")
        assert "add-one off" in await app.click("add-one")
        assert "a then b" in await app.click(".  a  b", right=6, down=2)
        await app.click("3 Sample")
        assert "temperature 0.9" in await app.click("temperature 1")
        assert "temperature 1 " in await app.click("0.9  top")
        assert "▶ 4 " in await app.click("  4 zrr", right=2)
        await app.click("5 Words")
        assert "2 of 60" in await app.click("baker  ")
        assert "the baker …" in await app.click("baker  ")
        await app.click("6 Attention")
        assert "head 3 of layer 2" in await app.click("L2 H3")
        await app.click("7 Scores")
        assert "▶ counts-4" in await app.click("counts-4")
        await app.press("ctrl+o")
        assert "Read sums" in await app.click("List: sums")


async def test_sizes_can_be_set_and_bad_ones_are_refused():
    async with visit(screen="train", size=(120, 36)) as app:
        assert "must be a whole number" in await app.press("o", "0", "enter")
        assert "parameters 1,388" in await app.press("backspace", "4", "enter")
        assert "evenly" in await app.press("m", "o", "shift+tab", "shift+tab", "5", "enter")


async def test_a_short_list_is_memorised_on_screen(short_list):
    async with visit("\n".join(short_list), screen="attention") as app:
        assert "has not learned" in app.look()
        assert "transformer at step" in await app.press("space", trained=True)
        assert "It is memorising" in await app.press("4", "m")
        assert "transformer-best" in await app.press("7")


async def test_a_tiny_list_shows_the_training_loss_alone():
    async with visit("\n".join(PUPILS[:2]), screen="train") as app:
        assert "training loss alone" in prose(app.look())
        assert "held-out" not in app.look()


async def test_a_diverging_run_is_explained():
    async with visit(screen="train") as app:
        assert "Training diverged" in await app.press(*"L" * 9, "f", trained=True)


async def test_words_can_be_walked_to_a_dead_end():
    async with visit(text=SHORT_TEXT, screen="words") as app:
        screen = await app.press("/", *"Chase", "enter")
        assert "chase is followed by 2 different words" in screen
        assert "dogs chase cats." in screen
        assert "chase mice hide" in await app.press("down", "enter", "down", "enter")
        assert "Dead end" in app.look()
        assert "ends the text" in await app.press("backspace", "d")
        assert '"zebra" is not in the text' in await app.press("/", *"zebra", "enter")
        assert "completed" in await app.press("/", *"dogs", "enter", ">")


async def test_attention_is_alive_at_first_launch():
    async with visit(screen="attention") as app:
        screen = await app.press(*"maria")
        assert all(
            part in screen for part in ("ready-made", "L2 H4", "follows maria", "kneser-ney-4")
        )
        assert "head 2 of layer 1" in await app.press("escape", "down")
        assert "counts-6" in await app.press("*")
        assert 'has "é"' in await app.press("é")


async def test_scores_agree_with_the_command_line_and_the_game_can_be_won(cli):
    async with visit(screen="scores") as app:
        for row in cli("scores", "--json").json:
            assert re.search(
                f"{row['model']} .*{row['train_loss']:.3f}.*{row['held_out_loss']:.3f}", app.look()
            )
        await app.press("space")
        name = hidden_item(app.workspace.list.names, 1, 0)
        assert name in list(app.workspace.list.names.split.held_out)
        assert "not q" in await app.press("q")
        assert f"you took {len(name) + 2} guesses" in await app.press(*name, ".")
        assert "parameters" in await app.press("escape")


@pytest.mark.parametrize("screen", SCREENS)
async def test_every_screen_has_help_and_source_and_never_quits_by_accident(screen):
    async with visit(screen=screen) as app:
        assert "? help" in app.look()
        assert "Base model" in await app.press("f1", "shift+tab", "pagedown", "home")
        assert "tinylm_tui/core/" in await app.press("escape", "f2")
        for _ in range(5):
            assert "def " in await app.press("tab")
        await app.press("escape", "escape", "q", "escape")
        assert app.app.is_running


async def test_the_palette_knows_the_screen_and_both_themes():
    async with visit(screen="counts") as app:
        assert "add-one off" in await app.press("ctrl+p", *"add-one", "enter")
        await app.press("ctrl+p", *"theme", "enter")
        assert app.app.inks.name == "light"
        assert "seed 77" in await app.press("#", "7", "7", "enter")
        assert "To quit" in await app.press("3", "q")


async def test_once_it_has_worked_ahead_no_screen_opens_on_a_wait(monkeypatch):
    async with visit() as app:
        warm_up(app.workspace)
        await app.settled()
        for name in ("models.untrained", "lists.loss"):
            monkeypatch.delattr(f"tinylm_tui.derived.{name}")  # so that new work would fail
        assert "Which letter comes next" in await app.press("2")
        assert "Map of letters" in await app.press("4")
