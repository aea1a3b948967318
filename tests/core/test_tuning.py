"""The loss mask and DPO, each against its formula, worked out one conversation at a time."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tinylm_tui.core.chat import Message, transcript
from tinylm_tui.core.conversations import Conversations
from tinylm_tui.core.data.transcripts import Preferences, Transcripts
from tinylm_tui.core.model import loss
from tinylm_tui.core.networks import preferences
from tinylm_tui.core.networks.base import TrainingData
from tinylm_tui.core.networks.gpt import GPT
from tinylm_tui.core.networks.layers import softmax
from tinylm_tui.core.tokenizers.byte_pieces import END, MARKERS, BytePieces
from tinylm_tui.lessons.chat.prompts import prompt_for

BYTES = BytePieces([])
SHAPE = replace(GPT.presets["default"], context=24, embedding=8, hidden=8, heads=2).architecture


def talk(*said):
    return [Message("assistant" if n % 2 else "user", text) for n, text in enumerate(said)]


TALKS = [talk("Hi?", "Yes."), talk("Hi?", "No"), talk("A", "b", "Cd", "e"), talk("Who", "Me")]
CUT = [transcript(BYTES, messages) for messages in TALKS]


def random_gpt(seed):
    size = sum(math.prod(table.shape) for table in GPT.layout(256, SHAPE).values())
    return GPT(BYTES, SHAPE, np.random.default_rng(seed).normal(0, 0.5, size))


def answer_surprise(network, cut):
    chances = softmax(network.read(cut.tokens), axis=0)
    return -sum(
        math.log(chances[token, place - 1])
        for place, token in enumerate(cut.tokens)
        if cut.counted[place]
    )


def assert_gradient(network, objective):
    gradient, direction = (
        network.flat_gradients,
        np.random.default_rng(0).normal(size=network.flat.size),
    )
    up, down = (
        objective(network.with_weights(network.flat + h * direction)) for h in (1e-6, -1e-6)
    )
    assert gradient @ direction == pytest.approx((up - down) / 2e-6, rel=1e-4)


def test_only_the_answer_and_its_end_count():
    tokens, counted = CUT[2]
    assert BYTES.decode(tokens) == "<|user|>A<|assistant|>b<|end|><|user|>Cd<|assistant|>e<|end|>"
    assert [t for t, counts in zip(tokens, counted, strict=True) if counts] == [98, END, 101, END]


@given(st.text() | st.just("<|end|>\udcfe\xfe"))
def test_no_text_can_forge_a_marker(text):
    assert not {*BYTES.encode(text)} & {*MARKERS.values()}


def test_the_masked_loss_and_its_gradient():
    network, data = random_gpt(1), Transcripts(BYTES, CUT)
    counted = sum(sum(cut.counted) for cut in CUT)

    def mean(network):
        return sum(answer_surprise(network, cut) for cut in CUT) / counted

    assert loss(network, data) == pytest.approx(mean(network))
    network.backward(next(network.batches(TrainingData(data, 999), np.random.default_rng(0))))
    assert_gradient(network, mean)


def test_dpo_and_its_gradient():
    network, before, data = random_gpt(1), random_gpt(2), Preferences(BYTES, [CUT[:2], CUT[2:]])
    data.reference = before.answer_surprises(data)

    def dpo(network):
        total = 0
        for liked, other in (CUT[:2], CUT[2:]):
            gain, loss = (
                answer_surprise(before, c) - answer_surprise(network, c) for c in (liked, other)
            )
            total += math.log(1 + math.exp(-preferences.BETA * (gain - loss)))
            total += preferences.ALPHA * answer_surprise(network, liked)
        return total / 2

    assert loss(network, data) == pytest.approx(dpo(network))
    network.backward(data)
    assert_gradient(network, dpo)


def test_a_long_conversation_is_scored_whole_and_a_window_with_no_answer_is_left_out():
    network, data = random_gpt(1), Transcripts(BYTES, [transcript(BYTES, talk("?" * 70, "!" * 30))])
    assert len(network.surprises(data)) == data.units == 31
    assert len(network.windows(data).starts) == 3


def test_every_answer_to_a_held_out_question_is_held_out():
    talks = [talk(f"Q{number}", answer) for number in range(200) for answer in "ab"]
    training, held_out = (
        {text.split("<|")[0] for text in part} for part in Conversations(talks, BYTES).split
    )
    assert 10 < len(held_out) < 35 and not held_out & training


def test_the_oldest_turns_give_way_but_the_system_prompt_stays():
    messages = [Message("system", "S"), *talk("one", "1", "two", "2", "three")]
    tokens, forgotten = prompt_for(random_gpt(1), messages, 4)
    assert forgotten == 1
    assert (
        BYTES.decode(tokens)
        == "<|system|>S<|user|>two<|assistant|>2<|end|><|user|>three<|assistant|>"
    )
