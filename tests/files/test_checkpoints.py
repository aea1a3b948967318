import json
import os
from pathlib import Path

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

from tests.samples import load_list, names_of
from tinylm_tui.core.errors import UserError
from tinylm_tui.core.model import loss
from tinylm_tui.core.snapshot import choose_recipe
from tinylm_tui.core.training import Run
from tinylm_tui.files import checkpoints
from tinylm_tui.files.source import bundled

FIXTURES = Path(__file__).parents[1] / "fixtures"
VERSION_1 = str(FIXTURES / "version-1.safetensors")


def test_a_version_1_file_opens_whole_and_trains_on():
    names = names_of(*(FIXTURES / "version-1-names.txt").read_text().split())
    snapshot = checkpoints.load_for(VERSION_1, names)
    assert (snapshot.step, snapshot.seed, snapshot.recipe.model) == (20, 7, "transformer")
    assert loss(snapshot.network, names.split.held_out) == pytest.approx(
        snapshot.curve[-1].held_out, abs=1e-5
    )
    run = Run(snapshot, names)
    run.advance(40)
    assert run.measure().training < snapshot.curve[-1].training


def test_saving_loses_nothing(tmp_path):
    before = checkpoints.load(VERSION_1)
    checkpoints.save(before, str(tmp_path / "copy"))
    after = checkpoints.load(str(tmp_path / "copy"))
    assert after.__getstate__() | {"buffers": 0} == before.__getstate__() | {"buffers": 0}
    assert all(np.array_equal(after.buffers[name], flat) for name, flat in before.buffers.items())


def test_a_file_is_replaced_only_when_asked_and_only_whole(tmp_path, monkeypatch):
    snapshot, path = checkpoints.load(VERSION_1), tmp_path / "precious"
    path.write_text("mine")
    with pytest.raises(checkpoints.ExistsError):
        checkpoints.save(snapshot, str(path))

    def full_disk(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(UserError, match="No space"):
        checkpoints.save(snapshot, str(path), replace=True)
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("precious", "mine")]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda tensors, meta, run: meta.update(version="2"), "newer"),
        (lambda tensors, meta, run: meta.pop("format"), "other program"),
        (lambda tensors, meta, run: tensors.popitem(), "damaged"),
        (lambda tensors, meta, run: tensors["best.mix"].fill(np.nan), "damaged"),
        (lambda tensors, meta, run: run.update(step=-1), "damaged"),
        (lambda tensors, meta, run: run.update(alphabet="ab"), "damaged"),
        (lambda tensors, meta, run: run["recipe"].update(model="oracle"), "damaged"),
        (lambda tensors, meta, run: run["recipe"].update(batch="many"), "damaged"),
        (lambda tensors, meta, run: run["recipe"].update(heads=0), "damaged"),
    ],
)
def test_a_spoiled_file_gets_a_clear_error(tmp_path, spoil, message):
    with safe_open(VERSION_1, "np") as file:
        tensors, meta = load_file(VERSION_1), file.metadata()
    run = json.loads(meta["run"])
    spoil(tensors, meta, run)
    save_file(tensors, tmp_path / "bad", meta | {"run": json.dumps(run)})
    with pytest.raises(UserError, match=message):
        checkpoints.load(str(tmp_path / "bad"))


@pytest.mark.parametrize("kept", [0, 5, 300, -1])
def test_a_truncated_file_gets_a_clear_error(tmp_path, kept):
    (tmp_path / "short").write_bytes(Path(VERSION_1).read_bytes()[:kept])
    with pytest.raises(UserError, match="cut short"):
        checkpoints.load(str(tmp_path / "short"))


def test_the_ready_made_transformer_is_the_default_run_on_the_bundled_names(short_list):
    names = load_list(bundled("names").data).names
    ready = checkpoints.ready_made(names)
    assert (ready.recipe, ready.step) == (choose_recipe("transformer", names), ready.recipe.steps)
    assert loss(ready.network, names.split.held_out) < 1.985
    assert checkpoints.ready_made(short_list) is None
