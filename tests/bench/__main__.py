"""Every speed target, measured beside its peer. `make bench ARGS="app room"` runs some parts."""

import compileall
import os
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from tests.bench.inputs import Inputs

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # as in the program; it must be set before NumPy loads

PARTS = (
    "training",
    "gpt",
    "assistant",
    "pretrained",
    "counting",
    "commands",
    "python",
    "app",
    "room",
)
# Minutes each, so only on request.
EXTRAS = ("long", "gpt_long", "other_lists", "other_texts", "measuring", "soak")

if unknown := set(sys.argv[1:]) - {*PARTS, *EXTRAS}:
    sys.exit(f"Unknown: {', '.join(unknown)}. Choose from: {', '.join(PARTS + EXTRAS)}.")
# As installing does, and as the peers have it, even where Python is told to write no bytecode.
compileall.compile_dir(Path(__file__).parents[2] / "tinylm_tui", quiet=1)
with tempfile.TemporaryDirectory() as folder:
    os.environ["XDG_DATA_HOME"] = folder  # not among the user's own runs
    inputs = Inputs(Path(folder), os.environ.get("TINYLM_REFERENCE"))
    print(f"{os.cpu_count()} cores; list {inputs.names.name}; text {inputs.text.name}")
    for part in sys.argv[1:] or PARTS:
        print(f"\n{part}")
        import_module(f"tests.bench.{part}").run(inputs)
