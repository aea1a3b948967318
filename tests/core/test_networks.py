import math
from dataclasses import replace

import numpy as np
import pytest

from tests.samples import names_of
from tinylm_tui.core.letter_map import in_three_dimensions
from tinylm_tui.core.names import Items
from tinylm_tui.core.networks import NETWORKS
from tinylm_tui.core.networks.dealing import Dealer, gather
from tinylm_tui.core.networks.layers import softmax
from tinylm_tui.core.optimizers import adam, even_out
from tinylm_tui.core.sampling import Sampler
from tinylm_tui.core.snapshot import choose_recipe, untrained

NAMES = names_of("abc", "abca", "b", "cabbaccabcb", "ab", "cc", "a" * 40)
SMALL = {"embedding": 6, "hidden": 7, "heads": 2}


def random_network(model, **changes):
    """In float64, with no weight at zero, so that every path carries a slope."""
    recipe = replace(choose_recipe(model, NAMES), **{"batch": 70, "dropout": 0, **changes})
    size = untrained(recipe, NAMES, 1).network.parameters
    return NETWORKS[model](NAMES.vocabulary, recipe, np.random.default_rng(2).normal(0, 0.4, size))


def batch_loss(network, batch):
    if network.recipe.model == "one-letter":
        return -np.log(softmax(network.weights["scores"]).ravel()[batch]).mean()
    if network.recipe.model == "three-letter":
        return -np.log(softmax(network.layers(batch[0]).logits).ravel()[batch[1]]).mean()
    cells, shares = batch.answers
    logs = np.log(softmax(network.forward(batch).logits))
    return -(logs.ravel()[cells] * shares).sum() / len(batch.targets)


@pytest.mark.parametrize(
    ("model", "changes"),
    [
        ("one-letter", {}),
        ("three-letter", {}),
        ("three-letter", {"context": 5, "embedding": 2, "hidden": 3}),
        ("transformer", SMALL),
        ("transformer", {**SMALL, "layers": 3, "context": 3, "dropout": 0.25}),
    ],
)
def test_every_gradient_matches_finite_differences(model, changes):
    network = random_network(model, **changes)
    batch = next(network.batches(NAMES, np.random.default_rng(3)))
    network.backward(batch)
    measured = np.empty(network.parameters)
    for place, weight in enumerate(network.flat.copy()):
        ends = []
        for nudge in (1e-6, -1e-6):
            network.flat[place] = weight + nudge
            ends.append(batch_loss(network, batch))
        network.flat[place], measured[place] = weight, (ends[0] - ends[1]) / 2e-6
    assert all(np.abs(slopes).max() > 1e-4 for slopes in network.views(measured).values())
    np.testing.assert_allclose(network.flat_slopes, measured, atol=1e-7)


def test_softmax_of_minus_one_zero_one():
    assert softmax(np.array([-1.0, 0, 1])).round(2).tolist() == [0.09, 0.24, 0.67]
    assert softmax(np.array([1000.0, 0])).tolist() == [1, 0]


def test_the_small_networks_have_their_known_sizes():
    names = names_of("abcdefghijklmnopqrstuvwxyz")
    sizes = [untrained(choose_recipe(m, names), names, 1).network.parameters for m in NETWORKS]
    assert sizes[:2] == [729, 1292]


def test_no_position_sees_a_later_one_or_another_item():
    network, name = random_network("transformer", **SMALL), (0, 1, 2, 3, 1, 2)
    alone = network.read([name]).logits
    for place in range(1, len(name)):
        changed = (*name[:place], name[place] % 3 + 1, *name[place + 1 :])
        logits = network.read([changed]).logits
        assert (logits[:, :place] == alone[:, :place]).all()
        assert (logits[:, place] != alone[:, place]).any()
    in_company = network.read([name, (0, 3), (0, 2, 2), (0,)]).logits
    np.testing.assert_allclose(in_company[:, : len(name)], alone)
    shares = network.attention(name)
    assert not np.triu(shares, 1).any()
    np.testing.assert_allclose(shares.sum(-1), 1)


@pytest.mark.parametrize("model", NETWORKS)
def test_odds_agree_with_surprises(model):
    network, items = random_network(model), [[1, 2, 3, 3, 1] * 8, [2]]
    sampler = Sampler(network)
    contexts = [sampler.context_after(item[:i]) for item in items for i in range(len(item) + 1)]
    targets = [token for item in items for token in (*item, 0)]
    chances = [
        c[t == target][0] for (t, c), target in zip(network.odds(contexts), targets, strict=True)
    ]
    np.testing.assert_allclose(
        network.surprises(Items.of(NAMES.vocabulary, items)), -np.log(chances), atol=1e-9
    )


def test_drawn_windows_are_real_examples():
    network = random_network("three-letter", context=4)
    columns, targets = NAMES.examples(4)
    real = set(zip(*(column.tolist() for column in (*columns, targets)), strict=True))
    windows, answers = network.draw(NAMES, np.random.default_rng(1))
    drawn = np.concatenate([windows, answers[:, None]], axis=1).transpose(0, 2, 1).reshape(-1, 5)
    assert set(map(tuple, drawn.tolist())) == real


def test_shared_answers_have_the_same_slope_as_single_ones():
    network = random_network("transformer", **SMALL)
    whole = next(Dealer(NAMES).deal(np.random.default_rng(1), 1, NAMES.tokens))
    network.backward(whole)
    shared = network.flat_slopes.copy()
    plain = gather(NAMES, np.arange(len(NAMES)))
    cells = plain.targets.astype(int) * NAMES.tokens + np.arange(NAMES.tokens)
    network.backward(plain._replace(answers=(cells, np.ones(NAMES.tokens))))
    np.testing.assert_allclose(shared, network.flat_slopes, atol=1e-12)


def test_adam_matches_the_textbook():
    weights, trend, spread = np.zeros((3, 1))
    expected = mean = variance = 0.0
    for step, slope in enumerate([0.5, -2.0, 1e-7, 3.0], 1):
        adam(weights, np.array([slope]), trend, spread, 0.01, step)
        mean, variance = 0.9 * mean + 0.1 * slope, 0.999 * variance + 0.001 * slope**2
        expected -= 0.01 * mean / (1 - 0.9**step) / (math.sqrt(variance / (1 - 0.999**step)) + 1e-8)
        assert weights[0] == pytest.approx(expected, rel=1e-9)


def test_evening_out_keeps_directions_and_levels_strengths():
    matrices = np.random.default_rng(1).normal(size=(2, 30, 8))
    left, _, right = np.linalg.svd(matrices, full_matrices=False)
    inner = left.mT @ even_out(matrices) @ right.mT
    np.testing.assert_allclose(inner, np.broadcast_to(np.eye(8), inner.shape), atol=0.35)


def test_the_projection_does_not_flip_between_frames():
    embeddings = np.random.default_rng(1).normal(size=(27, 16))
    first = in_three_dimensions(embeddings, None)
    mirrored = first[:, ::-1] * [1, -1, 1]
    np.testing.assert_allclose(in_three_dimensions(embeddings, mirrored), mirrored, atol=1e-9)
