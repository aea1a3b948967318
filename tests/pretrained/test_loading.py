import json
import pickle

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from tinylm_tui import UserError, load_pretrained
from tinylm_tui.core.chat import ChatTemplate, Message
from tinylm_tui.core.memory import available_memory
from tinylm_tui.core.model import loss
from tinylm_tui.core.prose import Prose, split_text
from tinylm_tui.core.sampling import Sampler
from tinylm_tui.files.pretrained import catalogue, loading
from tinylm_tui.files.source import bundled_path
from tinylm_tui.lessons.heads import attention_rows
from tinylm_tui.lessons.text_loss import text_loss

STORY = bundled_path("story.txt").read_text()


def load(folder):
    return loading.load(str(folder))


def test_an_export_comes_back_the_same(gpt, folder):
    model = load_pretrained(folder)
    assert (model.network.flat == gpt.network.flat).all()
    assert model.tokens == gpt.tokens
    for start in ("", "Call me é🙂"):
        assert model.chances(start) == pytest.approx(gpt.chances(start), abs=1e-6)
        assert model.sample(2, start, length=90) == gpt.sample(2, start, length=90)
    assert pickle.loads(pickle.dumps(model)).chances("a") == pytest.approx(model.chances("a"))
    with pytest.warns(UserWarning, match="reads only the last"):
        model.layers(STORY)


def test_the_loss_is_that_of_scores(gpt, folder):
    held_out = Prose(STORY, gpt.network.tokenizer).split.held_out
    scored = text_loss(load(folder), split_text(STORY)[1])
    assert scored == pytest.approx(loss(gpt.network, held_out))


def test_shards_in_half_precision_with_an_output_of_their_own(gpt, folder):
    tensors = load_file(folder / "model.safetensors")
    tensors["lm_head.weight"] = -tensors["model.embed_tokens.weight"]
    (folder / "model.safetensors").unlink()
    places = {name: f"part-{number % 2}.safetensors" for number, name in enumerate(tensors)}
    for file in set(places.values()):
        part = {name: t.astype("f2") for name, t in tensors.items() if places[name] == file}
        save_file(part, folder / file)
    index = folder / "model.safetensors.index.json"
    index.write_text(json.dumps({"weight_map": places}))
    np.testing.assert_allclose(load(folder).read((5, 6)), -gpt.network.read((5, 6)), atol=0.02)
    index.write_text(json.dumps({"weight_map": {"a": "../part-0.safetensors"}}))
    with pytest.raises(UserError, match="damaged"):
        load(folder)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_json_saved_by_an_editor(gpt, folder, encoding):
    for file in folder.glob("*.json"):
        file.write_text(file.read_text(), encoding, newline="\r\n")
    assert load(folder).tokenizer.encode("the whale") == gpt.network.tokenizer.encode("the whale")


@pytest.mark.parametrize(
    ("setting", "value"),
    [
        ("model_type", "qwen2"),
        ("rope_scaling", {"rope_type": "llama3", "factor": 8}),
        ("rope_scaling", {"type": "linear"}),
        ("rope_parameters", {"rope_type": "yarn"}),
        ("sliding_window", 16),
        ("hidden_act", "gelu"),
        ("head_dim", 8),
        ("attention_bias", True),
        ("partial_rotary_factor", 0.5),
        ("quantization_config", {"bits": 4}),
        ("auto_map", {"AutoModel": "code.Model"}),
        ("hidden_size", "wide"),
        ("rms_norm_eps", float("nan")),
    ],
)
def test_an_unsupported_setting_is_named(folder, configure, setting, value):
    configure(**{setting: value})
    with pytest.raises(UserError, match=setting):
        load(folder)


@pytest.mark.parametrize(
    "settings",
    [
        {"num_hidden_layers": 2},
        {"num_hidden_layers": 10**9},
        {"vocab_size": 2000},
        {"num_key_value_heads": 2},
        {"tie_word_embeddings": False},
    ],
)
def test_weights_must_fit_the_config(folder, configure, settings):
    configure(**settings)
    with pytest.raises(UserError, match=r"do not fit|not supported"):
        load(folder)


def test_the_rotary_base_is_read_from_either_place(folder, configure):
    configure(rope_parameters={"rope_type": "default", "rope_theta": 77}, hidden_size=128.0)
    assert load(folder).architecture.rotary_base == 77


@pytest.mark.parametrize("file", ["config.json", "tokenizer.json", "model.safetensors"])
def test_a_damaged_or_missing_file_is_named(folder, file):
    whole = (folder / file).read_bytes()
    for spoiled in (whole[:-9], b"", b"[]", b"\xff" * 99, whole[:-400] + b"\xff" * 400):
        (folder / file).write_bytes(spoiled)
        with pytest.raises(UserError, match=f"{file}.* is damaged"):
            load(folder)
    (folder / file).unlink()
    with pytest.raises(UserError, match=f"has no {file}"):
        load(folder)


def test_too_little_memory(folder, monkeypatch, tmp_path):
    for file, text in {
        "proc/meminfo": "MemTotal: 99 kB\nMemAvailable: 9 kB",
        "sys/fs/cgroup/memory.stat": "anon 1000\nfile 5",
        "sys/fs/cgroup/memory.max": "5000",
    }.items():
        (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / file).write_text(text)
    assert available_memory(tmp_path) == 4000
    (tmp_path / file).write_text("max")
    assert available_memory(tmp_path) == 9216
    monkeypatch.setattr(loading, "available_memory", lambda: 9216)
    with pytest.raises(UserError, match="GB of memory"):
        load(folder)


def test_a_guest_opens_no_folder(folder, guest):
    guest()
    for attempt in (loading.load, loading.load_tokenizer, catalogue.is_cached, catalogue.download):
        with pytest.raises(UserError, match="Guests"):
            attempt(str(folder))


def test_only_new_tokens_are_read(folder, monkeypatch):
    model, read = load(folder), []
    ids, embed = tuple(range(300, 400)), type(model).embed
    monkeypatch.setattr(
        "tinylm_tui.core.networks.transformer.Transformer.embed",
        lambda self, batch: read.append(batch.tokens.size) or embed(self, batch),
    )
    contexts = ids[:90], ids[:93], ids[:10], ids[:94], (*ids[:50], 7, 8), ids[:52]
    answers = [Sampler(model).odds([context])[0] for context in contexts]
    attention_rows(model, ids[:52], 20)
    attention_rows(model, ids[:52], 51)
    assert read == [90, 3, 1, 1, 2, 2, 1, 1]
    for context, odds in zip(contexts, answers, strict=True):
        afresh = model.with_weights(model.flat).odds([context])[0]
        np.testing.assert_allclose(odds.chances, afresh.chances, atol=1e-5)


def test_a_tokenizer_that_opens_every_text_is_obeyed(gpt, folder, configure):
    start, text = (
        {"SpecialToken": {"id": "s", "type_id": 0}},
        {"Sequence": {"id": "A", "type_id": 0}},
    )
    marking = {"type": "TemplateProcessing", "single": [start, text], "pair": [start, text, text]}
    marking["pair"][2] = {"Sequence": {"id": "B", "type_id": 0}}
    marking["special_tokens"] = {"s": {"id": "s", "ids": [115], "tokens": ["s"]}}
    configure("tokenizer.json", post_processor=marking)
    model = load(folder)
    assert model.opened(()) == (115,)
    assert model.opened((115, 5)) == model.opened((5,)) == (115, 5)
    assert model.opened(tuple(range(200, 500))) == (115, *range(373, 500))


@pytest.mark.parametrize(
    "source", ["{{ messages.__class__.__mro__ }}", "{% if %}", "{{ raise_exception('no') }}"]
)
def test_a_template_that_fails_or_leaves_the_sandbox_is_refused(source):
    with pytest.raises(UserError, match="chat template"):
        ChatTemplate(source, {}).render([Message("user", "hi")])


def test_a_question_is_never_read_as_a_template():
    template = ChatTemplate("{{ messages[0].content }}{{ eos_token }}", {"eos_token": "!"})
    assert template.render([Message("user", "{{ 1 + 1 }}<")]) == "{{ 1 + 1 }}<!"
