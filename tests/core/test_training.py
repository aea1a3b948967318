from dataclasses import replace
from itertools import combinations, product
from types import SimpleNamespace

import numpy as np
import pytest

from tests.samples import han_names, names_of, weights_of
from tinylm_tui.core.counts import Counts
from tinylm_tui.core.data.dataset import Split
from tinylm_tui.core.data.sequences import Sequences
from tinylm_tui.core.errors import UserError
from tinylm_tui.core.model import loss
from tinylm_tui.core.names import Names
from tinylm_tui.core.networks import LIST_NETWORKS
from tinylm_tui.core.sampling import Sampler
from tinylm_tui.core.snapshot import choose_recipe, untrained
from tinylm_tui.core.tokenizers.vocabulary import Vocabulary
from tinylm_tui.core.training import DivergedError, Run
from tinylm_tui.lessons.inside import look_inside


def start(model, names, **changes):
    return Run(untrained(replace(choose_recipe(model, names), **changes), names, 1), names)


@pytest.mark.parametrize("model", LIST_NETWORKS)
def test_weights_do_not_depend_on_pauses(model, short_list):
    changes = (
        {"embedding": 8, "hidden": 8, "batch": 60, "dropout": 0.1} if model == "transformer" else {}
    )
    unbroken, broken = start(model, short_list, **changes), start(model, short_list, **changes)
    unbroken.advance(300)
    for stop in (1, 7, 255, 256, 300):
        while broken.step < stop:
            broken.advance(stop, seconds=0.001)
            broken.measure()
        broken = Run(broken.snapshot(), short_list)
    ours, theirs = broken.snapshot(), unbroken.snapshot()
    assert [losses[:3] for losses in ours.progress.curve] == [t[:3] for t in theirs.progress.curve]
    assert weights_of(ours) == weights_of(theirs)


def test_one_letter_learns_the_counts(bundled_names):
    run, training = start("one-letter", bundled_names), bundled_names.split.training
    assert round(run.measure().training, 2) == 3.30
    run.advance(1762)
    assert 0 < run.measure().training - Counts(training, 1, add_one=True).own_loss() < 0.02


def test_three_letter_passes_the_counts_and_finds_the_vowels(bundled_names):
    run, training = start("three-letter", bundled_names), bundled_names.split.training
    run.advance(600)
    assert run.measure().training < Counts(training, 1, add_one=True).own_loss()
    run.advance(30_000)
    assert run.measure().training == pytest.approx(2.28, abs=0.02)
    assert not run.progress.memorising

    places = run.network.weights["embeddings"]

    def spread(letters):
        pairs = combinations(bundled_names.tokenizer.encode(letters), 2)
        return np.mean([np.linalg.norm(places[a] - places[b]) for a, b in pairs])

    assert spread("aeiou") < np.mean([spread(v + c) for v in "aeiou" for c in "bcdfgklmnprst"])
    assert 17 in np.argsort(-np.linalg.norm(places - places.mean(0), axis=1))[:3]  # q


@pytest.mark.slow
def test_the_transformer_beats_the_best_counts(bundled_names):
    run = start("transformer", bundled_names)
    run.advance(run.recipe.steps)
    assert run.measure().held_out <= 1.985


def test_while_it_improves_the_latest_weights_are_the_best(bundled_names):
    run = start("three-letter", bundled_names)
    run.advance(1000)
    end, held_out = run.snapshot(), bundled_names.split.held_out
    assert loss(end.best_network, held_out) == pytest.approx(run.measure().held_out)


def test_a_short_list_is_memorised_and_the_best_weights_are_kept(short_list):
    run, (training, held_out) = start("transformer", short_list), short_list.split
    run.advance(run.recipe.steps)
    end = run.snapshot()
    assert end.progress.memorising
    assert loss(end.best_network, held_out) == pytest.approx(end.progress.best.held_out)
    assert end.progress.best.held_out < loss(Counts(training, 1, add_one=True), held_out) + 0.1


@pytest.mark.parametrize("model", LIST_NETWORKS)
@pytest.mark.parametrize("rate", [1.0, 100.0])
def test_the_last_good_weights_are_as_good_as_they_were(model, rate, bundled_names):
    run = start(model, bundled_names, batch=128)
    run.advance(400 if model == "transformer" else 1700)
    good, run = run.measure(), Run(run.snapshot().at_rate(rate), bundled_names)
    with pytest.raises(DivergedError, match="lower rate"):
        run.advance(run.step + 60)
        run.insist_on_good()
    assert run.step >= good.step
    assert run.measure().training <= good.training


def test_a_smaller_share_of_the_data_is_part_of_a_larger_and_holds_the_same_out(short_list):
    tenth, half, whole = (start("one-letter", short_list, data=s).split for s in (0.1, 0.5, 1.0))
    assert set(tenth.training) < set(half.training) < set(whole.training)
    assert len(tenth.training) == round(len(whole.training) / 10)
    assert tenth.held_out is half.held_out is short_list.split.held_out


class Phrases(Vocabulary):
    """Tokens that are not letters, with a boundary that is not token 0."""

    boundary = 5

    def decode(self, ids):
        return " ".join(map(self.label, ids))


@pytest.mark.parametrize("model", ["counts", *LIST_NETWORKS])
def test_models_know_tokens_and_nothing_of_names(model):
    tokenizer = Phrases(["cats", "dogs", "chase", "mice", "birds", "<end>"])
    sentences = Sequences.of(tokenizer, list(product([0, 1], [2], [3, 4])))
    if model == "counts":
        learned = Counts(sentences, 2, add_one=False)
    else:
        data = SimpleNamespace(tokenizer=tokenizer, split=Split(sentences, None), fingerprint="")
        data.kind, data.seconds = "list", 0.0
        run = start(model, data, rate=0.1 if model == "one-letter" else 0.02)
        run.advance(200)
        learned = run.network
    assert loss(learned, sentences) == pytest.approx(np.log(4) / 4, abs=0.03)
    (sample,) = Sampler(learned).write([1], np.array([1]), 9)
    assert tokenizer.decode(sample.tokens) in ("dogs chase mice", "dogs chase birds")


def test_a_list_is_its_items_in_batches_or_not():
    assert list(Names(["lemon", "lime"])) == list(Names([["lemon"], ["lime"]])) == ["lemon", "lime"]
    with pytest.raises(TypeError, match="list of items"):
        Names("lemon")
    for bad in (["a\nb"], ["a", ""]):
        with pytest.raises(UserError, match="empty, or hold a line break"):
            Names(bad)


@pytest.mark.parametrize("model", LIST_NETWORKS)
@pytest.mark.parametrize("items", [["a"], ["al"], ["x" * 256, "y"], han_names(300)])
def test_every_network_learns_odd_lists(model, items):
    run = start(model, names_of(*items))
    before = run.measure().training
    run.advance(12)
    assert run.measure().training < before


def test_impossible_sizes_are_refused(short_list):
    with pytest.raises(UserError, match="evenly"):
        choose_recipe("transformer", short_list, heads=5)
    with pytest.raises(UserError, match="no heads"):
        choose_recipe("three-letter", short_list, heads=2)
    with pytest.raises(UserError, match="limit"):
        start("transformer", short_list, embedding=512, hidden=4096, layers=12)


def test_looking_inside_shows_the_real_next_step(short_list):
    run = start("three-letter", short_list)
    run.advance(300)
    inside = look_inside(run.snapshot(), short_list, 5)
    assert inside.surprise == pytest.approx(-np.log(inside.chances[inside.target]), rel=1e-5)
    assert inside.chances_after[inside.target] > inside.chances[inside.target]
    assert inside.gradient[inside.target] == pytest.approx(inside.chances[inside.target] - 1)
    run.advance(301)
    tokens, chances = run.network.odds([tuple(inside.window)])[0]
    np.testing.assert_allclose(inside.chances_after[tokens], chances, rtol=1e-4)


@pytest.mark.parametrize("copies", [1, 10])
def test_a_transformer_scores_fewer_tokens_than_it_learns(copies, bundled_names):
    names = Names(
        [name + "abcdefghij"[:copy][-1:] for copy in range(copies) for name in bundled_names]
    )
    run = start("transformer", names)
    usual, last = (sum(part.tokens for part in split) for split in (run.watched, run.last_watched))
    assert 21 * usual + last < 0.75 * run.recipe.steps * run.recipe.batch
    assert (run.watched.held_out is names.split.held_out) == (copies == 1)
