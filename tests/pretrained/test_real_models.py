"""Against transformers' answers.

The models, 1.4 GB, are downloaded only if TINYLM_REFERENCE is set.
"""

import json
import os
from functools import lru_cache
from pathlib import Path

import numpy as np
import pytest

from tinylm_tui.api.guessing import continuation, spelled
from tinylm_tui.core.chat import Message
from tinylm_tui.core.dice import Dials
from tinylm_tui.core.sampling import Sampler
from tinylm_tui.files.pretrained import catalogue, loading
from tinylm_tui.files.source import bundled_path
from tinylm_tui.lessons import heads, layers
from tinylm_tui.lessons.chat.prompts import prompt_for

INSTRUCT, GPT2 = "HuggingFaceTB/SmolLM2-135M-Instruct", "openai-community/gpt2"
LONG = json.loads((Path(__file__).parents[1] / "fixtures/long-prompt.json").read_text())


@lru_cache(1)
def real(name):
    if not (os.environ.get("TINYLM_REFERENCE") or catalogue.is_cached(name)):
        pytest.skip(f"{name} is not downloaded")
    catalogue.download(name)
    return loading.load(name)


def assert_same(model, ids, tokens, chances, greedy):
    odds = model.odds([tuple(ids)])[0]
    assert odds.tokens[:5].tolist() == tokens
    np.testing.assert_allclose(odds.chances[:5], chances, atol=1e-4)
    assert list(continuation(Sampler(model, Dials(0)), ids, 1, len(greedy))) == greedy


@pytest.mark.parametrize("name", dict.fromkeys([*(o.name for o in catalogue.OFFERED), *LONG]))
def test_the_reference_answers(reference, name):
    model = real(name)
    for case in json.loads((reference / "pretrained.expected.json").read_text())[name]:
        if "question" in case:
            ids = [*prompt_for(model, [Message("user", case["question"])], 1).tokens]
        else:
            ids = model.tokenizer.encode(case["prompt"])
        assert ids == case["ids"]
        top = ([guess[field] for guess in case["next"]] for field in ("id", "probability"))
        assert_same(model, ids, *top, case["greedy_ids"])
        assert "".join(spelled(model, case["greedy_ids"])) == case["greedy"]
    assert all(o.parameters == model.parameters for o in catalogue.OFFERED if o.name == name)


@pytest.mark.parametrize("name", LONG)
def test_a_prompt_of_several_hundred_tokens(name):
    model, expected = real(name), LONG[name]
    ids = model.tokenizer.encode(bundled_path("story.txt").read_text()[:1700])
    assert len(ids) == expected["tokens"] > 350
    assert_same(model, ids, *expected["next"], expected["greedy"])
    guess = layers.logit_lens(model, ids).stages[4].guesses[0]
    assert guess[1:] == pytest.approx(expected["lens after 4 layers"], abs=1e-3)
    shares = heads.open_head(model, ids, 3, 7, 300).shares
    read = expected["layer 3, head 7, position 300"]
    assert [shares.argmax(), shares.max()] == pytest.approx(read, abs=1e-4)


def test_a_conversation_remembers_its_turns(cli):
    real(INSTRUCT)
    questions = b"\xef\xbb\xbfWhat is the capital of Australia?\r\n\r\nAnd of France?"
    first, second = cli("chat", "--pretrained", INSTRUCT, stdin=questions).out.splitlines()
    assert ("Canberra" in first, "Paris" in second) == (True, True)


def test_habits_find_the_known_heads_of_gpt2():
    previous, _, copying = heads.habits(real(GPT2))
    assert (divmod(previous.argmax(), 12), previous.max() > 0.9) == ((4, 11), True)
    assert min(copying[5, 1], copying[5, 5], copying[6, 9]) > 0.7 > 10 * np.median(copying)


def test_characters_are_spelled_whole():
    tokenizer = real(GPT2).tokenizer
    ids = tokenizer.encode("a𝄞 b")
    assert "".join(map(tokenizer.label, ids)) == "a<F0><9D><84><9E> b"
    assert "".join(tokenizer.decode_each(ids)) == tokenizer.decode(ids) == "a𝄞 b"
