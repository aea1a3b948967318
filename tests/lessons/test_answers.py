import pytest

from tests.samples import names_of
from tinylm_tui.core.counts import Counts
from tinylm_tui.core.names import Names
from tinylm_tui.core.snapshot import choose_recipe, untrained
from tinylm_tui.core.training import Run
from tinylm_tui.files.source import bundled
from tinylm_tui.lessons.answers import exact_answers, has_answers, longer_sums


@pytest.fixture(scope="module")
def sums():
    return Names(bundled("sums").data.decode().split())


@pytest.mark.parametrize("odd", ["ab", "=b", "a=", "a=b=c"])
def test_every_item_must_be_a_question_and_an_answer(odd):
    assert has_answers(names_of("a=b", "cc=d"))
    assert not has_answers(names_of("a=b", odd))
    assert not has_answers(names_of(odd, "a=b=c", "ab"))


def test_counting_answers_only_what_it_has_seen(sums):
    assert exact_answers(Counts(sums, 9, add_one=False), sums).share == 1
    marks = exact_answers(Counts(sums.split.training, 6, add_one=True), sums, 100)
    assert (marks.asked, len(marks.wrong)) == (100, 100 - marks.right)
    assert marks.share < 0.1
    for question, given, expected in marks.wrong:
        assert given != expected == str(sum(map(int, question[:-1].split("+"))))


def test_a_question_that_training_also_asks_is_left_out():
    names = names_of(*(f"q={number}" for number in range(99)))
    assert names.split.held_out
    assert exact_answers(Counts(names, 2, add_one=True), names) is None


def test_only_true_sums_get_longer_ones():
    names = names_of(*(f"{a}+{b}={a * b % 100}" for a in range(30) for b in range(30)))
    assert longer_sums(Counts(names, 2, add_one=True), names) is None


@pytest.mark.slow
def test_the_default_transformer_learns_to_add_two_digits_but_not_three(sums):
    run = Run(untrained(choose_recipe("transformer", sums), sums, 1), sums)
    run.advance(run.recipe.steps)
    assert exact_answers(run.network, sums).share > 0.95
    assert longer_sums(run.network, sums).share < 0.05
