import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # as in the program; it must be set before NumPy loads
os.environ["TEXTUAL_FPS"] = "500"  # likewise

import json
import subprocess
from pathlib import Path

import pytest
from hypothesis import settings

from tests.samples import names_of
from tests.terminal import PROGRAM
from tinylm_tui.files.source import bundled_path

settings.register_profile("quick", max_examples=60, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def _shared_data_home(tmp_path_factory):
    """For the fixtures that outlive a test, and so start before `data_home`."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data")))
        yield


@pytest.fixture(autouse=True)
def data_home(tmp_path_factory, monkeypatch):
    """No test, and no program that it starts, sees the real store or another test's."""
    folder = tmp_path_factory.mktemp("data")
    monkeypatch.setenv("XDG_DATA_HOME", str(folder))
    return folder


@pytest.fixture(scope="session")
def reference():
    if not (folder := os.environ.get("TINYLM_REFERENCE")):
        pytest.skip("set TINYLM_REFERENCE to the folder of reference data")
    return Path(folder)


@pytest.fixture(scope="session")
def makemore(reference):
    return names_of(*(reference / "makemore-names.txt").read_text().split())


@pytest.fixture(scope="session")
def bundled_names():
    return names_of(*bundled_path("names.txt").read_text().split())


@pytest.fixture(scope="session")
def short_list():
    """Two hundred real names."""
    return names_of(*bundled_path("names.txt").read_text().split()[::160][:200])


@pytest.fixture
def cli(tmp_path):
    """Runs the installed command in an empty folder, and checks that it never shows a traceback."""

    def run(*arguments, stdin=b"", status=0):
        command = [PROGRAM, *map(str, arguments)]
        done = subprocess.run(command, input=stdin, capture_output=True, cwd=tmp_path, timeout=120)
        done.out, done.err = done.stdout.decode(), done.stderr.decode()
        assert "Traceback" not in done.err
        assert done.returncode == status, done.err
        if "--json" in arguments and not status:
            lines = [json.loads(line) for line in done.out.splitlines()]
            done.json = lines if arguments[0] in ("train", "assistant") else lines[0]
        return done

    return run
