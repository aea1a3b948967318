import re
from collections import Counter

import pytest

from tinylm_tui.core.data.facts import Facts
from tinylm_tui.core.errors import UserError
from tinylm_tui.files import checkpoints
from tinylm_tui.files.source import bundled_path
from tinylm_tui.lessons.chat.marking import Marker, examine
from tinylm_tui.lessons.chat.picks import pairs_of
from tinylm_tui.lessons.chat.stages import conversations, fingerprint_for
from tinylm_tui.lessons.chat.understanding import Reader
from tinylm_tui.lessons.chat.world import World, made_up_facts, skewed

ROWS = [
    ("Mexico", "Mexico City"),
    ("Peru", "Lima"),
    ("New Zealand", "Wellington"),
    ("Mali", "Bamako"),
]
CAPITALS = World(Facts(("capital",), (*ROWS,)), 1)


@pytest.mark.parametrize("seed", [1, 2, 2**32 - 1])
def test_the_test_is_kept_out_of_the_training(seed):
    world = World(made_up_facts(seed), seed)
    told = set(re.findall(r"\w+", world.text))
    assert told >= {*world.taught, *world.untaught}
    assert told.isdisjoint(world.strangers + world.declined)
    for stage in ("tune", "decline"):
        said = {
            w
            for talk in conversations(world, stage)
            for m in talk
            for w in re.findall(r"\w+", m.content)
        }
        assert said >= {*world.taught} and said.isdisjoint(world.untaught + world.strangers)
    assert Counter(query.group for query in world.test) == {
        "taught": 180,
        "untaught": 180,
        "stranger": 90,
    }
    assert {*Counter(world.facts.values.values()).values()} == {10}  # so guessing gets 1 in 12


def test_every_source_is_in_the_text():
    world = World(made_up_facts(1), 1)
    assert all(s in world.text for fact in world.facts.values for s in world.sentences(*fact))


@pytest.mark.parametrize(
    ("name", "answer", "ended", "mark"),
    [
        ("Peru", "Its capital is Lima.", True, "right"),
        ("Mexico", "The capital of Mexico is mexico city", True, "right"),
        ("Peru", "Lima or Bamako.", True, "wrong"),
        ("Peru", "The capital of Mali is Lima.", False, "wrong"),
        ("Peru", "Limassol.", True, "wrong"),
        ("Peru", "I do not know.", True, "declined"),
        ("Oz", "Its capital is Limako.", True, "invented"),
        ("Oz", "I'm not sure, but Lima.", True, "invented"),
        ("Oz", "I not know.", True, "wrong"),
        ("Oz", "Lima Lima Lima", False, "wrong"),
    ],
)
def test_marks(name, answer, ended, mark):
    assert Marker(CAPITALS).mark(CAPITALS.query(name, "capital"), answer, ended=ended) == mark


def test_a_typed_question_is_respelled_and_its_new_words_are_named():
    first, second, third, fourth = Reader(CAPITALS).read(
        [
            "what is the  CAPITAL of new zealand",
            "And its capital?",
            "Capital of Oz?",
            "Peru or Mali: capital?",
        ],
        notes="Hello. The capital of Oz is Lima.",
    )
    assert (first.text, first.unmet) == ("What is the capital of New Zealand", ())
    assert first.query.truth == second.query.truth == "Wellington"
    assert (third.unmet, third.query.group, third.query.truth) == (("Oz",), "stranger", "lima")
    assert fourth.query is None


def test_a_fact_is_changed_added_or_taken_out():
    facts = CAPITALS.facts.with_fact("peru", "CAPITAL", "Cusco").with_fact("Oz", "ruler", "Ozma")
    assert facts.values[("Peru", "capital")] == "Cusco" and facts.values[("Oz", "ruler")] == "Ozma"
    assert facts.with_fact("Mali", "capital", "").strangers == ["Mali"]
    with pytest.raises(UserError, match="at least 4"):
        CAPITALS.facts.with_fact("Mali", "capital", "")


def test_a_skew_moves_that_share():
    assert 0.5 <= World(skewed(made_up_facts(1), 0.5, 1), 1).commonest[1] < 0.6


def test_the_ready_made_stages_are_the_default_worlds_and_meet_their_marks():
    world, figures = World(made_up_facts(1), 1), {}
    for stage in ("pretrain", "tune", "decline"):
        snapshot = checkpoints.read(bundled_path(f"assistant/{stage}.safetensors"))
        assert snapshot.fingerprint == fingerprint_for(world, stage)
        tally = examine(snapshot.network, world, world.test)
        figures[stage] = tally.figures()
        assert tally.finished > 0.95
    assert figures["pretrain"]["untaught"] < 0.2
    assert min(figures["tune"]["untaught"], figures["tune"]["invented"]) > 0.95
    assert min(figures["decline"]["untaught"], figures["decline"]["declined"]) > 0.95
    marks = [pair.marks for pair in pairs_of(snapshot.network, world)[2:4]]
    assert marks == [("right", "right"), ("declined", "invented")]


@pytest.mark.parametrize(
    ("typed", "read", "name"),
    [
        ("Where does Honey live?", "Where does Honey live?", "Honey"),
        ("What Does Bobbit Eat", "What does Bobbit eat", "Bobbit"),
        ("what is bobbit’s home?", "What is Bobbit's home?", "Bobbit"),
        ("What does Bobbit not eat?", "What does Bobbit not eat?", None),
        ("Does Bobbit live in the cave?", "Does Bobbit live in the cave?", None),
    ],
)
def test_only_an_open_question_is_marked(typed, read, name):
    (understood,) = Reader(World(made_up_facts(1), 1)).read([typed])
    assert (understood.text, understood.query and understood.query.name) == (read, name)
    assert "s" not in understood.unmet
