"""The GPT, its pieces and its text."""

import math
import pickle
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.samples import names_of, weights_of
from tinylm_tui.core.dice import Dials
from tinylm_tui.core.errors import UserError
from tinylm_tui.core.model import loss
from tinylm_tui.core.networks.layers import softmax
from tinylm_tui.core.prose import Prose
from tinylm_tui.core.sampling import Sampler
from tinylm_tui.core.snapshot import choose_recipe, untrained
from tinylm_tui.core.tokenizers import byte_pieces
from tinylm_tui.core.tokenizers.byte_pieces import BytePieces
from tinylm_tui.core.training import Run
from tinylm_tui.files import checkpoints
from tinylm_tui.files.source import bundled_path
from tinylm_tui.lessons.scores import score
from tinylm_tui.lessons.text_scores import BEST_COUNTING, TEXT_COUNTING_MODELS, by_character

STORY = bundled_path("story.txt").read_text("utf-8")
MIXED = STORY + "Привет, мир! 你好，世界。🙂🙂 aaaaaaa    \t\t1234567 …—\r\n\n\n" * 9
PROSE = Prose(MIXED)
SMALL = {"context": 16, "embedding": 16, "hidden": 16, "heads": 2, "batch": 128}


def start(data=PROSE, /, **changes):
    return Run(untrained(replace(choose_recipe("gpt", data), **changes), data, 1), data)


@pytest.fixture(scope="module")
def trained():
    run = start(**SMALL)
    run.advance(60)
    return run.snapshot()


@settings(deadline=None, max_examples=60)
@given(st.text() | st.text(" a\n\t'’.1世мирhet🙂\0"))
def test_any_string_round_trips_and_both_encoders_agree(text):
    pieces = PROSE.tokenizer
    ids = pieces.encode(text)
    assert pieces.decode(ids) == "".join(pieces.decode_each(ids)) == text
    assert pieces.encode_long(text).tolist() == ids
    assert pieces.characters[ids].sum() == len(text)


def test_a_long_text_is_cut_the_same_in_blocks(monkeypatch):
    whole = PROSE.tokenizer.encode(MIXED)
    monkeypatch.setattr(byte_pieces, "_CHARACTERS_AT_ONCE", 997)
    assert PROSE.tokenizer.encode_long(MIXED).tolist() == whole


def test_part_of_a_character_is_labelled_by_its_bytes():
    pieces = BytePieces([])
    assert [pieces.label(token) for token in pieces.encode("aé")] == ["a", "<C3>", "<A9>"]


def test_pieces_know_nothing_held_out_and_no_rare_word():
    data = Prose("the cat sat. " * 67 + "my password is swordfish ".ljust(29) + " zebra" * 16)
    assert b" cat" in data.tokenizer.pieces
    assert not [piece for piece in data.tokenizer.pieces if b"ze" in piece or b"sw" in piece]


def test_the_last_tenth_of_the_characters_is_held_out():
    edge, (training, held_out) = len(MIXED) * 9 // 10, PROSE.split
    assert (PROSE.split.training[0], held_out[0]) == (MIXED[:edge], MIXED[edge:])
    assert (training.units, held_out.units) == (edge, len(MIXED) - edge)
    assert b"lantern on" not in pickle.dumps(PROSE).lower()
    assert "".join(part[0] for part in pickle.loads(pickle.dumps(PROSE)).split) == MIXED
    assert PROSE.fingerprint == Prose(MIXED, BytePieces([])).fingerprint != Prose(STORY).fingerprint


def test_loss_is_per_character_in_consecutive_windows(trained):
    network, held_out = trained.network, MIXED[len(MIXED) * 9 // 10 :]
    ids, total = network.tokenizer.encode("\n") + network.tokenizer.encode(held_out), 0.0
    for first in range(0, len(ids) - 1, 16):
        window = ids[first : first + 17]
        chances = softmax(network.read(tuple(window[:-1])), axis=0)
        total -= np.log(chances[window[1:], np.arange(len(window) - 1)]).sum()
    expected = pytest.approx(total / len(held_out), rel=1e-5)
    assert loss(network, PROSE.split.held_out, at_once=50) == expected
    assert score(network, PROSE.split).held_out_loss == expected
    assert Run(trained, PROSE).measure(whole_held_out=True).held_out == expected


def test_weights_do_not_depend_on_pauses_or_checkpoints(tmp_path):
    unbroken, broken = (start(**SMALL, batch_warm_up=280, dropout=0.1) for _ in range(2))
    unbroken.advance(530)
    for stop in (3, 256, 300, 530):
        broken.advance(stop)
        checkpoints.save(broken.snapshot(), str(tmp_path / "gpt"), replace=True)
        loaded = checkpoints.load(str(tmp_path / "gpt"))
        broken = Run(loaded, Prose(MIXED, loaded.network.tokenizer))
    assert weights_of(broken.snapshot()) == weights_of(unbroken.snapshot())


def test_an_epoch_reads_no_token_twice():
    run = start(**SMALL, batch_warm_up=5)
    places = np.concatenate([batch.places for batch in islice(run._batches, 40)])
    epoch = places[: PROSE.split.training.tokens - 32]
    assert len(places) > len(epoch) == len(set(epoch.tolist()))


def test_a_share_of_the_text_is_its_beginning():
    training, held_out = start(**SMALL, data=0.25).split
    assert training.tokens == round(PROSE.split.training.tokens / 4)
    assert MIXED.startswith(training[0]) and held_out is PROSE.split.held_out


def test_every_way_of_asking_gives_the_same_chances(trained):
    network, tokens = trained.network, PROSE.tokenizer.encode(STORY[:150])
    sampler = Sampler(network)
    assert len(tokens) > 3 * network.context
    for place, together in enumerate(sampler.odds_along(tokens)):
        context = sampler.context_after(tokens[:place])
        assert context == tuple(tokens[place - len(context) : place])
        assert min(place, 13) <= len(context) <= 16
        alone = softmax(network.read(network.opened(context))[:, -1])
        packed = network.odds([context, *[(n, n) for n in range(9)]])[0]
        for odds in (together, sampler.odds([context])[0], packed):
            np.testing.assert_allclose(alone[odds.tokens], odds.chances, atol=1e-5)


def test_texts_that_grow_branch_and_stop_get_their_own_chances(trained):
    network, random = trained.network, np.random.default_rng(1)
    ask, texts = network.cached_odds(), [(5,), (6,), (7, 8, 9)]
    for _ in range(network.context + 3):
        for text, (tokens, chances) in zip(texts, ask(texts), strict=True):
            (alone,) = network.odds([text])
            by_id = chances[tokens.argsort()], alone.chances[alone.tokens.argsort()]
            np.testing.assert_allclose(*by_id, atol=1e-5)
        parents = random.integers(len(texts), size=random.integers(3, 7)).tolist()
        texts = [(*texts[parent], int(random.integers(200))) for parent in parents]


def test_it_writes_the_same_at_once_one_by_one_and_on_any_thread(trained):
    def sampler():
        return Sampler(trained.network, Dials(0.9, 40))

    def streamed(seed):
        return list(islice(sampler().one_by_one([], seed), 70))

    samples = sampler().write([], np.arange(4), 70)
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(streamed, range(4))) == [sample.tokens for sample in samples]
    rolls = sampler().replay(samples[0], 0, 0)
    for roll in rolls:
        assert (
            roll.chances[: roll.landed].sum() <= roll.number < roll.chances[: roll.landed + 1].sum()
        )
    assert len(rolls) == 70


def test_a_short_text_is_memorised_and_the_best_weights_are_used():
    data = Prose(STORY)
    run = start(data)
    run.advance(run.recipe.steps)
    end = run.snapshot()
    assert end.progress.memorising
    assert loss(end.default_network, data.split.held_out) == pytest.approx(
        end.progress.best.held_out
    )


@pytest.mark.parametrize(
    "text", ["a", "ab", "🙂" * 12, "x" * 3000, "".join(map(chr, range(0x4E00, 0x5000)))]
)
def test_it_learns_odd_texts(text):
    run = start(Prose(text))
    before = run.measure().training
    run.advance(12)
    assert run.measure().training < before


def test_a_network_refuses_the_wrong_kind_of_data():
    with pytest.raises(UserError, match="learns from a text"):
        choose_recipe("gpt", names_of("ab"))
    with pytest.raises(UserError, match="learns from a list"):
        choose_recipe("transformer", PROSE)


@pytest.mark.parametrize("name", TEXT_COUNTING_MODELS)
def test_counting_scores_a_text_as_it_writes_one(name):
    split = by_character(MIXED)
    model, held_out = TEXT_COUNTING_MODELS[name](split.training), split.held_out[0]
    assert held_out == PROSE.split.held_out[0]
    ids = model.tokenizer.encode("\n" + held_out)
    along = Sampler(model).odds_along(ids, 1)
    assert [odds.chances.sum() for odds in along] == pytest.approx([1] * len(held_out))
    chances = [odds.chances[odds.tokens == t][0] for odds, t in zip(along, ids[1:], strict=True)]
    assert loss(model, split.held_out, at_once=50) == pytest.approx(-np.log(chances).mean())
    assert len(Sampler(model).write(model.tokenizer.encode("☃"), np.array([1]), 9)[0].tokens) == 9


def test_more_context_counts_better():
    split = by_character(bundled_path("moby-dick.txt").read_text("utf-8")[:100_000])
    losses = {
        n: score(build(split.training), split)[2] for n, build in TEXT_COUNTING_MODELS.items()
    }
    assert losses["uniform"] == pytest.approx(math.log(len(split.training.tokenizer)))
    assert losses[BEST_COUNTING] + 0.2 < losses["kneser-ney-2"] < losses["uniform"] - 2
