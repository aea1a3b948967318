"""The program under what Python's manual says is different on Windows."""

import os
import subprocess
import sys

import pytest

# Libraries choose their own Windows code as they load, so they are loaded first.
AS_ON_WINDOWS = """
import ctypes, errno, io, os, signal, sys, random, hashlib, shutil, numpy.random, safetensors.numpy
for module in ("fcntl", "termios", "tty", "pty", "resource", "pwd", "grp"):
    sys.modules[module] = None
for name in ("SIGHUP", "SIGQUIT", "SIGKILL", "SIGPIPE", "SIGWINCH", "SIGTSTP", "SIGCONT"):
    delattr(signal, name)
for name in ("nice", "getsid", "killpg", "openpty", "fork", "chown", "fchown", "fchmod", "getuid"):
    delattr(os, name)
ctypes.CDLL = lambda name: "/" in name
sys.stdout.reconfigure(encoding="cp1252")
sys.platform = "win32"
"""
MAIN = "from tinylm_tui.cli.main import main; main()"


@pytest.fixture
def windows(tmp_path):
    (tmp_path / "list").write_text("ζωή\nνίκη\n", "utf-8")

    def run(line, code=MAIN):
        return subprocess.run(
            [sys.executable, "-c", AS_ON_WINDOWS + code, *line.split()],
            cwd=tmp_path,
            # A file opened without an encoding would be read in the code page.
            env=os.environ | {"PYTHONWARNDEFAULTENCODING": "1"},
            capture_output=True,
            encoding="utf-8",
        )

    return run


def test_every_subcommand_works(windows):
    for line in (
        "tokenize a",
        "stats --words",
        "next --names list",
        "train --names list --steps 2 --out run",
        "train --names list --steps 4 --resume run --out run --force",
        "scores --names list --checkpoint run",
        "sample --checkpoint run",
    ):
        done = windows(line)
        assert (done.returncode, "Warning" in done.stderr) == (0, False), done.stderr
        assert done.stdout


def test_output_keeps_letters_that_the_code_page_lacks(windows):
    assert set(windows("sample --names list --no-add-one").stdout.split()) == {"ζωή", "νίκη"}


@pytest.mark.parametrize("line", ["", "--tour", "serve", "present"])
def test_the_app_and_serve_give_one_line(windows, line):
    done = windows(line)
    assert (done.returncode, done.stderr.count("\n"), "WSL" in done.stderr) == (1, 1, True)


def test_a_closed_pipe_ends_quietly(windows):
    closed = """
class Pipe(io.TextIOWrapper):
    def write(self, text):
        raise OSError(errno.EINVAL, "Invalid argument")
sys.stdout = Pipe(sys.stdout.detach(), "cp1252")
"""
    done = windows("sample", closed + MAIN)
    assert (done.returncode, done.stderr) == (0, "")


def test_the_allocator_is_left_alone(windows):
    code = "from tinylm_tui.core.memory import *; return_freed_memory(); share_one_heap()"
    assert windows("", code).returncode == 0
