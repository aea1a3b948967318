"""The rules of polls, contests and nicknames, with no processes."""

import csv
import io
from dataclasses import dataclass

import pytest

from tests.samples import names_of
from tinylm_tui.channel.messages import Asking, Budget, Entry, HiddenItems, Stage
from tinylm_tui.channel.nicknames import read_nickname, unlike
from tinylm_tui.channel.views import GAME, Words
from tinylm_tui.core.counts import Counts
from tinylm_tui.core.errors import UserError
from tinylm_tui.lessons.game import Game
from tinylm_tui.room.live import Live
from tinylm_tui.tour.questions import Question
from tinylm_tui.ui.room.contests import hidden_items


@dataclass(eq=False)
class Player:
    number: int
    nickname: str


ADA, BO, CY = (Player(*each) for each in enumerate(["Ada", "=1+1", "x;@y"], 1))


def ask(live, key, truth=None):
    asking = Asking(key, "Title", "How many?", Question("number"), truth is not None, truth)
    live.show(Stage("counts", Words("", ""), asking, b"", {}))


def places(live):
    live.rank()
    return [(place.rank, place.name, *place.cells) for place in live.boards[-1].rows]


def test_an_answer_can_change_until_its_truth_is_shown_and_then_never():
    ask(live := Live(), "first")
    live.vote(ADA, "first", "1")
    live.vote(ADA, "first", "1,000")
    assert (live.poll.view(BO).answered, live.poll.view(ADA).tally) == (1, ())
    ask(live, "first", "1,000 names")
    assert live.poll.view(ADA)[-4:-1] == ((("1,000", 1),), "1,000 names", True)
    ask(live, "first")  # the presenter goes back, for those who had not answered
    live.vote(BO, "first", "3")
    assert (live.poll.view(ADA).open, live.poll.view(BO).truth) == (False, None)
    assert live.predictions(BO)[0].truth is None
    for player, key, typed in ((ADA, "first", "2"), (CY, "other", "2"), (CY, "first", "many")):
        with pytest.raises(UserError):
            live.vote(player, key, typed)
    live.ask_again()
    live.vote(ADA, "first", "2")
    assert live.poll.view(None).answered == 1


def game_of(*items):
    names = names_of("ab", "ab", "ac", "b.")
    model = Counts(names, 1, add_one=True)
    games = tuple(Game.about(item, model) for item in items)
    return HiddenItems(games, names.tokenizer, "counts", "item")


def test_the_game_ranks_by_items_finished_and_then_by_guesses():
    (live := Live()).begin(game_of("ab", "ac"))
    for player, rounds in ((ADA, ["ab.", "abbbc."]), (BO, ["ab."]), (CY, ["cab.", "ac•"])):
        for guesses in rounds:
            live.game.next_item(player)
            for character in guesses:
                live.game.guess(player, character)
    assert places(live) == [
        (1, "counts", "2/2", "7", "the model"),
        (1, "Ada", "2/2", "7", "+0"),
        (1, "x;@y", "2/2", "7", "+0"),
        (4, "=1+1", "1/2", "3", "+0"),
    ]
    live.forget(ADA)
    assert "Ada" not in str(places(live)) + live.results().decode()
    live.end(GAME)
    with pytest.raises(UserError, match="not open"):
        live.open_game()


def test_a_turn_shows_nothing_hidden_and_an_item_cannot_be_skipped():
    (live := Live()).begin(game_of("ac", "ab"))
    for character in "ab":
        live.game.guess(ADA, character)
    live.game.next_item(ADA)
    with pytest.raises(UserError, match="free"):
        live.game.guess(ADA, "z")
    turn = live.game.turn(ADA)
    assert (turn.item, turn.found, turn.missed, turn.yours, turn.its) == (
        1,
        ("a",),
        ("b",),
        (1,),
        (1,),
    )


def test_the_hidden_items_are_held_out_all_different_and_new_each_game(bundled_names):
    first, second = (hidden_items(bundled_names, 1, held, 20) for held in (0, 1))
    assert len({*first, *second}) == 40
    assert {*first, *second} <= set(bundled_names.split.held_out)
    assert hidden_items(names_of("a"), 1, 0, 5) == ["a"]


def test_only_a_guests_best_run_within_the_budget_counts():
    (live := Live()).begin(Budget("list", "names", "ours", steps=100, parameters=500))
    for player, *entry in (
        (ADA, "ours", 2.5, 100, 500),
        (ADA, "ours", 2.6, 50, 500),
        (BO, "ours", 1.0, 101, 500),
        (BO, "ours", 1.0, 100, 501),
        (BO, "theirs", 1.0, 100, 500),
        (BO, "ours", float("nan"), 100, 500),
        (CY, "ours", 2.4, 10, 20),
    ):
        live.training.enter(player, Entry(*entry, "one-letter"))
    assert [place[:3] for place in places(live)] == [(1, "x;@y", "2.4000"), (2, "Ada", "2.5000")]


def test_the_results_hold_every_round_and_no_formula():
    live = Live()
    for player in (BO, CY):
        live.begin(Budget("list", "names", "ours", 1, 1))
        live.training.enter(player, Entry("ours", 2.0, 1, 1, "one-letter"))
    rows = list(csv.DictReader(io.StringIO(live.results().decode("utf-8-sig"))))
    assert [(row["round"], row["nickname"]) for row in rows] == [("1", "'=1+1"), ("2", "x;'@y")]


@pytest.mark.parametrize(
    "typed", ["", " ", "\u200d", "a" * 17, "名" * 9, "a\x1b[31m", "\u202eevil", "e" + "\u0301" * 60]
)
def test_a_nickname_must_be_seen_and_must_fit(typed):
    with pytest.raises(UserError):
        read_nickname(typed)


def test_nicknames_stay_as_typed_but_never_look_alike():
    for name in ("[b]x[/]", "<i>", "علی\u200cرضا", "👩\u200d🚀"):
        assert read_nickname(f" {name}\n") == name
    assert unlike("ＡＤＡ", ["ada", "Ada 2"]) == "ＡＤＡ 3"
    assert unlike("a" * 16, ["a" * 16]) == "a" * 14 + " 2"
