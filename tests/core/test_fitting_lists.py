from dataclasses import replace

import numpy as np
import pytest

from tinylm_tui.core.names import Names
from tinylm_tui.core.snapshot import choose_recipe, untrained
from tinylm_tui.core.training import Run
from tinylm_tui.files.source import bundled
from tinylm_tui.lessons.run_labels import differences


@pytest.fixture(scope="module")
def lines():
    return [line for line in bundled("moby-dick").data.decode().lower().splitlines() if line]


def test_long_items_get_rotary_positions_and_names_keep_learned_ones(bundled_names, lines):
    assert choose_recipe("transformer", Names([lines[:3000]])).positions == "rotary"
    assert choose_recipe("transformer", bundled_names).positions == "learned"


@pytest.mark.parametrize("count", [100, 1700, 6000])
def test_the_long_preset_is_named_however_it_was_fitted(lines, count):
    data = Names([[line[:30] for line in lines[:count]]])
    usual, long = (choose_recipe("transformer", data, preset) for preset in ("default", "long"))
    assert differences(long, usual) == "long preset"
    assert differences(replace(usual, layers=4), usual) == "4 layers"


def test_context_dropout_hides_far_tokens_in_training_alone(lines):
    data = Names([[line[:20] for line in lines[:2000]]])
    run = Run(untrained(recipe := choose_recipe("transformer", data), data, seed=1), data)
    run.advance(30)
    network = run.network
    batch = next(network.batches(run.training_data, np.random.default_rng(1)))
    far = batch.positions > 3
    is_cut = batch.reach < batch.positions
    assert is_cut[far].mean() == pytest.approx(recipe.context_dropout, abs=0.08)
    assert set(batch.reach[is_cut]) == {1, 2, 3}

    def last_logits(reach):
        """Of one row, with each of two first tokens."""
        row = np.arange(8)[None]
        read = batch._replace(positions=row, counted=np.array([7]), dropout=0, reach=reach)
        return [network.forward(read._replace(tokens=np.where(row, 5, t)))[0] for t in (1, 2)]

    assert np.array_equal(*last_logits(np.minimum(np.arange(8), 3)[None]))  # two layers: 6 back
    assert not np.array_equal(*last_logits(None))
