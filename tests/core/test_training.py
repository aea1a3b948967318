from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from tests.samples import han_names, names_of
from tinylm_tui.core.counts import Counts
from tinylm_tui.core.errors import UserError
from tinylm_tui.core.inside import look_inside
from tinylm_tui.core.model import loss
from tinylm_tui.core.networks import NETWORKS
from tinylm_tui.core.snapshot import choose_recipe, untrained
from tinylm_tui.core.training import DivergedError, Run


def start(model, names, **changes):
    return Run(untrained(replace(choose_recipe(model, names), **changes), names, 1), names)


@pytest.mark.parametrize("model", NETWORKS)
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
    assert ours.curve == theirs.curve
    for name, flat in theirs.buffers.items():
        assert ours.buffers[name].tobytes() == flat.tobytes()


def test_one_letter_learns_the_counts(makemore):
    run, training = start("one-letter", makemore), makemore.split.training
    assert round(run.measure().training, 2) == 3.30
    run.advance(1762)
    assert 0 < run.measure().training - Counts(training, 1, add_one=True).own_loss() < 0.02


def test_three_letter_passes_the_counts_and_finds_the_vowels(makemore):
    run, training = start("three-letter", makemore), makemore.split.training
    run.advance(600)
    assert run.measure().training < Counts(training, 1, add_one=True).own_loss()
    run.advance(30_000)
    assert run.measure().training == pytest.approx(2.28, abs=0.02)
    assert not run.snapshot().memorising

    places = run.network.weights["embeddings"]

    def spread(letters):
        pairs = combinations(makemore.vocabulary.encode(letters), 2)
        return np.mean([np.linalg.norm(places[a] - places[b]) for a, b in pairs])

    assert spread("aeiou") < np.mean([spread(v + c) for v in "aeiou" for c in "bcdfgklmnprst"])
    assert 17 in np.argsort(-np.linalg.norm(places - places.mean(0), axis=1))[:3]  # q


def test_the_transformer_beats_the_best_counts(makemore):
    run = start("transformer", makemore)
    run.advance(run.recipe.steps)
    assert run.measure().held_out <= 1.985


def test_while_it_improves_the_latest_weights_are_the_best(makemore):
    run = start("three-letter", makemore)
    run.advance(1000)
    end, held_out = run.snapshot(), makemore.split.held_out
    assert loss(end.best_network, held_out) == pytest.approx(run.measure().held_out)


def test_a_short_list_is_memorised_and_the_best_weights_are_kept(short_list):
    run, (training, held_out) = start("transformer", short_list), short_list.split
    run.advance(run.recipe.steps)
    end = run.snapshot()
    assert end.memorising
    assert loss(end.best_network, held_out) == pytest.approx(end.best.held_out)
    assert end.best.held_out < loss(Counts(training, 1, add_one=True), held_out) + 0.1


@pytest.mark.parametrize("model", ["three-letter", "transformer"])
def test_a_diverging_run_keeps_its_last_good_weights(model, short_list):
    run = start(model, short_list)
    run.advance(20)
    good = run.snapshot()
    run = Run(replace(good, recipe=replace(good.recipe, rate=100.0)), short_list)
    with pytest.raises(DivergedError, match="lower rate"):
        run.advance(200)
    assert run.step >= 20
    assert run.measure().training < 11


@pytest.mark.parametrize("model", NETWORKS)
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
    assert inside.slopes[inside.target] == pytest.approx(inside.chances[inside.target] - 1)
    run.advance(301)
    tokens, chances = run.network.odds([tuple(inside.window)])[0]
    np.testing.assert_allclose(inside.chances_after[tokens], chances, rtol=1e-4)
