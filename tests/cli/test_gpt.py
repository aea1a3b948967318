"""A GPT from the command line, from Python, and in the store."""

import json
import math

import numpy as np
import pytest
import tokenizers
from safetensors.numpy import load_file

import tinylm_tui
from tinylm_tui.api.data import quietly, read_prose
from tinylm_tui.api.training import begin
from tinylm_tui.files import checkpoints
from tinylm_tui.files import store as store_module
from tinylm_tui.files.reading import Options, read_text
from tinylm_tui.files.source import Source, bundled_path
from tinylm_tui.files.store import Store
from tinylm_tui.files.texts import prose_of, ready_made_gpt

STORY = bundled_path("story.txt").read_text("utf-8")
READY = "--checkpoint", "moby-dick"
ODD = "Call me.\n\n\n  naïve ’tis 12345 ¿qué?\t\t你好，世界 🙂\u200d\x1b\x7f\xa0x\r\n[a\\b]   "


def test_a_run_reports_densely_at_first_and_uses_its_best_weights(cli):
    done = cli("train", "--model", "gpt", "--out", "run", "--json")
    gaps, last = np.diff([line["step"] for line in done.json]), done.json[-1]
    assert len(gaps) == 20 and gaps[0] * 5 < gaps[-1]
    assert done.json[0]["seconds"] > 0  # the tokenizer's
    assert "It is memorising" in done.err
    scores = cli("scores", "--checkpoint", "run", "--json").json
    losses = {row["model"]: row["held_out_loss"] for row in scores}
    assert losses["uniform"] == pytest.approx(math.log(len(set(STORY))))
    assert losses["run"] == pytest.approx(last["best_held_out_loss"])
    assert losses["run-last"] == pytest.approx(last["held_out_loss"])
    assert losses["kneser-ney-8"] < losses["run"] < losses["run-last"]
    usual, best, latest = (
        cli("next", "The", "--checkpoint", "run", *option, "--json").json
        for option in ([], ["--best"], ["--last"])
    )
    assert usual == best != latest


def test_resuming_needs_the_same_text_and_gives_the_same_weights(cli, tmp_path):
    (tmp_path / "unix").write_text(STORY[:3000], "utf-8")
    (tmp_path / "notepad").write_text(STORY[:3000], "utf-8-sig", newline="\r\n")
    cli("train", "--text", "unix", "--steps", 20, "--out", "whole")
    cli("train", "--text", "unix", "--steps", 7, "--out", "half")
    cli("train", "--text", "notepad", "--steps", 20, "--resume", "half", "--out", "resumed")
    whole, resumed = (tinylm_tui.load(tmp_path / name).last for name in ("whole", "resumed"))
    assert (whole.network.flat == resumed.network.flat).all()
    assert b"antern" not in (tmp_path / "whole").read_bytes()
    assert "another text, unix" in cli("train", "--resume", "half", status=1).err
    assert "from a text" in cli("scores", "--names", "sums", "--checkpoint", "half", status=1).err
    cli("train", "--steps", 1, "--out", "letters")
    assert "from a list" in cli("train", "--text", "story", "--resume", "letters", status=1).err
    assert "Only a gpt" in cli("export", "letters", "folder", status=1).err
    assert not (tmp_path / "folder").exists()


def test_a_sweep_of_the_data(cli):
    rows = cli("train", "--text", "story", "--sweep", "data", "--steps", 25, "--json").json
    assert [row["value"] for row in rows] == [0.01, 0.03, 0.1, 0.3, 1.0]
    assert rows[-1]["held_out_loss"] < rows[0]["held_out_loss"]


def test_sample_next_and_python_agree(cli):
    model, prompt = tinylm_tui.load("moby-dick"), "Call me"
    options = prompt, *READY, "--tokens", 150, "-n", 2
    rows = cli("sample", *options, "--json").json
    assert [len(row["ids"]) for row in rows] == [150, 150]
    start = model.network.tokenizer.encode(prompt)
    texts = [model.network.tokenizer.decode(start + row["ids"]) for row in rows]
    assert (
        [row["text"] for row in rows] == texts == model.sample(2, prompt, length=len(start) + 150)
    )
    assert cli("sample", *options).out == "\n---\n".join(texts) + "\n"
    (greedy,) = cli("sample", prompt, *READY, "--temperature", 0, "--json").json
    chances = cli("next", prompt, *READY, "--json").json
    assert (len(greedy["ids"]), greedy["ids"][0]) == (200, chances[0]["id"])
    assert {row["token"]: row["probability"] for row in chances} == model.chances(prompt)
    assert "reads only the last" in cli("next", STORY, *READY).err


def test_what_it_writes_cannot_steer_the_terminal(cli):
    written = cli("sample", "a\x1b[2J\n\tb", *READY, "--temperature", 99, "--tokens", 900).out
    assert written.startswith("a␛[2J\n\tb")
    assert not {c for c in written if c < " " or "\x7f" <= c <= "\x9f"} - {"\n", "\t"}


def test_tokenize_can_add_the_pieces(cli):
    row = cli("tokenize", "The lantern é", "--gpt", "--json").json["gpt"]
    assert [token["text"] for token in row["tokens"]] == ["The", " lantern", " ", "<C3>", "<A9>"]


def test_the_ready_made_gpt_is_small_and_knows_its_book():
    book = read_prose("moby-dick", Options())
    assert bundled_path("moby-dick.safetensors").stat().st_size < 3_000_000
    assert ready_made_gpt(read_prose("story", Options())) is None
    ready = ready_made_gpt(book)
    assert ready.network.tokenizer.pieces == prose_of(book).tokenizer.pieces
    assert next(iter(tinylm_tui.load("moby-dick").chances("It was Moby"))) == " Dick"


def test_weights_only_keeps_the_best_weights(tmp_path):
    model = tinylm_tui.train(text="story", steps=150)
    checkpoints.save(model.snapshot, str(tmp_path / "small"), weights_only=True)
    small = tinylm_tui.load(tmp_path / "small")
    assert small.snapshot.step == model.snapshot.progress.best.step < 150
    assert (small.last.network.flat == model.network.flat.astype(np.float16)).all()


def test_the_store_keeps_and_finds_a_text(tmp_path, monkeypatch):
    (tmp_path / "book").write_text(STORY[:900], "utf-8")
    pasted = read_text(Source("pasted", STORY[:800].encode()), Options(), quietly)
    store = Store(tmp_path / "store")
    for loaded in (
        read_prose(tmp_path / "book", Options()),
        read_prose("story", Options()),
        pasted,
    ):
        store.keep_pasted(loaded)
        store.keep(run := begin(loaded, None, None, 1), loaded)
        assert store.find_text(run, quietly).source.data == loaded.source.data
    assert sorted(entry.kind for entry in store.entries()) == ["run", "run", "run", "text"]
    monkeypatch.setattr(store_module, "MOST_ENTRIES", 1)
    store.keep(run, pasted)
    assert store.find_text(run, quietly).label == "pasted"


def llama_logits(folder, ids):
    """The last token's, worked out from the folder alone, as transformers defines a Llama."""
    config = json.loads((folder / "config.json").read_text())
    tensors, heads = load_file(folder / "model.safetensors"), config["num_attention_heads"]
    size = config["hidden_size"] // heads
    angles = np.outer(range(len(ids)), config["rope_theta"] ** -(np.arange(0, size, 2) / size))
    angles = np.hstack([angles, angles])

    def norm(x, name):
        x = x / np.sqrt((x**2).mean(-1, keepdims=True) + config["rms_norm_eps"])
        return x * tensors[f"model.{name}.weight"]

    def turned(x):
        return x * np.cos(angles) + np.dstack([-x[..., size // 2 :], x[..., : size // 2]]) * np.sin(
            angles
        )

    x = tensors["model.embed_tokens.weight"][ids].astype(float)
    for n in range(config["num_hidden_layers"]):
        w = {
            k.split(".")[-2]: t.T for k, t in tensors.items() if k.startswith(f"model.layers.{n}.")
        }
        h = norm(x, f"layers.{n}.input_layernorm")
        q, k, v = ((h @ w[f"{p}_proj"]).reshape(-1, heads, size).swapaxes(0, 1) for p in "qkv")
        likes = np.tril(np.exp(turned(q) @ turned(k).mT / math.sqrt(size)))
        x = x + np.hstack(likes / likes.sum(-1, keepdims=True) @ v) @ w["o_proj"]
        h = norm(x, f"layers.{n}.post_attention_layernorm")
        gate = h @ w["gate_proj"]
        x = x + (gate / (1 + np.exp(-gate)) * (h @ w["up_proj"])) @ w["down_proj"]
    return tensors["model.embed_tokens.weight"] @ norm(x[-1], "norm")


def test_an_export_has_the_same_ids_and_logits(cli, tmp_path):
    cli("export", "moby-dick", "new/whale")
    folder, network = tmp_path / "new/whale", tinylm_tui.load("moby-dick").network
    theirs = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
    theirs = theirs.compile() if hasattr(theirs, "compile") else theirs  # from 1.0 on
    for text in (ODD, STORY):
        assert theirs.encode(text).ids == network.tokenizer.encode(text)
    ids = network.tokenizer.encode(ODD)
    assert theirs.decode(ids) == ODD
    np.testing.assert_allclose(
        llama_logits(folder, ids), network.read(tuple(ids))[:, -1], atol=1e-3
    )

    (folder / "config.json").unlink()
    assert "--force" in cli("export", "moby-dick", "new/whale", status=1).err
    assert not (folder / "config.json").exists()
    cli("export", "moby-dick", "new/whale", "--force")
