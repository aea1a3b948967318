import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.samples import SHORT_TEXT, load_text, names_of, text_of
from tinylm_tui.core import sampling
from tinylm_tui.core.baselines import Uniform
from tinylm_tui.core.counts import Counts
from tinylm_tui.core.dice import Dials, mulberry32, sample_seeds
from tinylm_tui.core.sampling import Sampler
from tinylm_tui.files.source import bundled
from tinylm_tui.lessons import words
from tinylm_tui.lessons.game import Game


def one_at_a_time(seed):
    mask = 2**32 - 1
    while True:
        t = seed = (seed + 0x6D2B79F5) & mask
        t = (t ^ t >> 15) * (t | 1) & mask
        t ^= (t + (t ^ t >> 7) * (t | 61)) & mask
        yield (t ^ t >> 14) / 2**32


def slow_name(model, numbers, temperature):
    written = []
    while len(written) < 256:
        row = model.row((0, *written)) ** (1 / temperature)
        number, running = next(numbers), 0
        for token in sorted(range(len(row)), key=lambda t: (-row[t], t)):
            running += row[token] / row.sum()
            if number < running:
                break
        if token == 0:
            break
        written.append(token)
    return written


def test_mulberry32_starts_as_it_should():
    assert mulberry32(np.array([42]), 2).tolist() == [[0.6011037519201636, 0.44829055899754167]]


@given(st.integers(0, 2**32 - 1), st.integers(1, 3), st.sampled_from([0.5, 1, 2]))
def test_names_match_a_plain_loop(short_list, seed, context, temperature):
    model = Counts(short_list, context, add_one=True)
    samples = Sampler(model, Dials(temperature)).write([], sample_seeds(seed, 5, 3), 256)
    for number, sample in enumerate(samples, 5):
        numbers = one_at_a_time((seed + number * 0x9E3779B9) % 2**32)
        assert sample.tokens == slow_name(model, numbers, temperature)


def test_a_shared_generator_carries_on_from_sample_to_sample(short_list):
    model, numbers = Counts(short_list, 1, add_one=True), one_at_a_time(5)
    expected = [slow_name(model, numbers, 1) for _ in range(6)]
    batches = Sampler(model).stream([], 5, 4, 256, first=2, shared=True)
    assert [sample.tokens for batch in batches for sample in batch] == expected[2:]


@pytest.mark.parametrize(
    ("dials", "expected"),
    [
        (Dials(0), [1]),
        (Dials(0.001), [1]),
        (Dials(5e-324), [1]),
        (Dials(0.5), [25 / 38, 9 / 38, 4 / 38]),
        (Dials(1e6), [1 / 3] * 3),
        (Dials(top_k=2), [5 / 8, 3 / 8]),
        (Dials(top_p=0.8), [5 / 8, 3 / 8]),
        (Dials(top_p=0.81), [0.5, 0.3, 0.2]),
        (Dials(top_p=0), [1]),
    ],
)
def test_the_dials(dials, expected):
    chances = dials.reshape(np.array([0.5, 0.3, 0.2]))
    assert chances[chances > 1e-9].tolist() == pytest.approx(expected, abs=1e-6)


def test_only_a_name_that_would_go_on_counts_as_cut_off():
    sampler = Sampler(Counts(names_of("abc"), 1, add_one=False))
    whole, cut = (sampler.write([], np.array([1]), length)[0] for length in (3, 2))
    assert (whole.tokens, whole.ending) == ([1, 2, 3], "end")
    assert (cut.tokens, cut.ending) == ([1, 2], "length")


def test_no_model_writes_an_empty_name():
    samples = Sampler(Uniform(names_of("a").vocabulary)).write([], np.arange(200), 5)
    assert all(sample.tokens for sample in samples)


def test_a_replayed_roll_lies_in_the_stretch_of_its_letter(short_list):
    sampler = Sampler(Counts(short_list, 2, add_one=True), Dials(0.7, top_k=9))
    for seed in range(20):
        sample = sampler.write([1], np.array([seed]), 30)[0]
        for _, chances, number, landed in sampler.replay(sample, 1, seed):
            assert chances[:landed].sum() <= number < chances[: landed + 1].sum()


def test_starts_are_completed_and_dead_ends_explained():
    text = text_of(SHORT_TEXT)
    model = Counts(text, 2, add_one=False)
    assert words.begin(text, model, "Cats").words == ["cats", "cats"]
    assert words.begin(text, model, "zebra").words == ["zebra"]
    assert words.dead_ends(text, model) == ["mice hide"]
    assert "very end" in words.why_stuck(text, 2, ["mice", "hide"])
    assert "never occurs" in words.why_stuck(text, 2, ["hide", "dogs"])
    assert '"zebra" is not' in words.why_stuck(text, 2, ["zebra"])
    assert "too short" in words.why_stuck(text, 20, ["dogs"])


def test_the_chance_of_stopping_early_matches_a_simulation():
    text = text_of(SHORT_TEXT)
    model = Counts(text, 1, add_one=False)
    risky = words.risky_starts(text, model, 5)
    assert len(risky) == 5
    for start, chance in risky:
        samples = Sampler(model).write(text.tokenizer.look_up([start]), np.arange(4000), 10)
        assert np.mean([len(s.tokens) < 10 for s in samples]) == pytest.approx(chance, abs=0.025)


def test_copied_runs_are_whole_words():
    text = text_of("she saw the cat run he")
    tokens = text.tokenizer.look_up(["he", "saw", "the", "cat", "run"])
    assert words.copied_runs(words.run_table(text), tokens).tolist() == [False, True]


def test_the_game_counts_both_sides_guesses():
    game = Game.about("ba", Counts(names_of("ab", "ab", "ba"), 1, add_one=True))
    for token in (1, 1, 2, 1):  # a miss, the same miss again, and two hits
        game.guess(token)
    game.give_up(3)
    assert (game.player, game.model, game.over) == ([2, 1, 3], [2, 2, 2], True)


@pytest.mark.parametrize("context", [1, 2, 4])
@pytest.mark.parametrize(
    "dials", [Dials(), Dials(0), Dials(0.6, 4, 0.8), Dials(1e-4), Dials(3, 0, 0.5)]
)
def test_dice_made_all_at_once_one_by_one_or_afresh_write_the_same(
    context, dials, short_list, monkeypatch
):
    story = load_text(bundled("story").data).text
    for corpus, start in ((story, story.ids[:context].tolist()), (short_list, [])):
        model, written = Counts(corpus, context, add_one=False), []
        for sides_a_roll, most_sides in ((10**6, 10**6), (0, 10**6), (0, 99)):
            monkeypatch.setattr(sampling, "_SIDES_A_ROLL", sides_a_roll)
            monkeypatch.setattr(sampling, "_MOST_SIDES", most_sides)
            written.append((sampler := Sampler(model, dials)).write(start, np.arange(12), 150))
            assert bool(sampler._tabled) == bool(sides_a_roll)
        assert written[0] == written[1] == written[2]
