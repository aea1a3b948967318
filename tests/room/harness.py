"""A real server on loopback, and the real OpenSSH client."""

import os
import re
import signal
import subprocess

import psutil

from tests.terminal import PROGRAM, Terminal

CODE = "open-sesame"
F4, F7, F8, F9 = "\x1bOS", "\x1b[18~", "\x1b[19~", "\x1b[20~"


class Server:
    def __init__(self, folder, *arguments, code=CODE, env=None):
        self.folder = folder
        self._askpass = folder / "askpass"
        self._askpass.write_text('#!/bin/sh\necho "$GUESS"\n')
        self._askpass.chmod(0o700)
        self.process = subprocess.Popen(
            [PROGRAM, "serve", "--port", "0", *map(str, arguments)],
            env=os.environ
            | {"XDG_DATA_HOME": str(folder), "TINYLM_JOIN_CODE": code, "SECRET": "x"}
            | (env or {}),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self.banner = ""
        while "Ctrl+C closes" not in self.banner:
            line = self.process.stdout.readline()
            assert line, self.banner
            self.banner += line
        self.port = re.search(r"-p (\d+)", self.banner).group(1)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        """Ctrl+C. Returns the log."""
        if self.process.poll() is None:
            self.process.send_signal(signal.SIGINT)
            self.log = self.process.communicate(timeout=30)[0]
        return self.log

    def forked(self):
        """Every guest's app and trainer, oldest first."""
        children = psutil.Process(self.process.pid).children()
        found = [
            p
            for c in children
            if "tinylm_tui.room.fork_server" in c.cmdline()
            for p in c.children()
        ]
        return sorted(found, key=psutil.Process.create_time)

    def options(self):
        settings = "StrictHostKeyChecking=no", "UserKnownHostsFile=/dev/null", "LogLevel=INFO"
        settings += "PubkeyAuthentication=no", "NumberOfPasswordPrompts=1", f"Port={self.port}"
        return ["-F", "/dev/null", *(f"-o{setting}" for setting in settings)]

    def environment(self, guess=CODE):
        return {"SSH_ASKPASS": str(self._askpass), "SSH_ASKPASS_REQUIRE": "force", "GUESS": guess}

    def join(self, guess=CODE, size=(80, 24)):
        arguments = *self.options(), "guest@127.0.0.1"
        return Terminal(*arguments, program=["ssh"], env=self.environment(guess), size=size)

    def present(self, *arguments, size=(80, 24)):
        return Terminal("present", *arguments, env={"XDG_DATA_HOME": str(self.folder)}, size=size)

    def attempt(self, program, *arguments, guess=CODE):
        return subprocess.run(
            [program, *self.options(), *arguments],
            env=os.environ | self.environment(guess),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=30,
        )


def seat_code(guest):
    return re.search(r"seat (\w{4}-\w{4})", guest.wait_for("· seat "))[1]


def lesson(terminal):
    """The screen between the room's bar and the footer, without the keys that lead a tour."""
    lines = terminal.text.splitlines()[1:-1]
    return [line.partition("───")[0] if line.startswith(" Tour ") else line for line in lines]


def wait_until_alike(guest, presenter):
    def is_alike(_):
        presenter.read(0)
        return lesson(guest) == lesson(presenter) and "…" not in lesson(guest)[0]

    return guest.wait_for(is_alike)


def take_nickname(guest, nickname):
    guest.wait_for("Your nickname")
    guest.send(f"\x1b[200~{nickname}\x1b[201~\r")
    guest.wait_for(lambda text: "Your nickname" not in text and "guest " not in text[:8])
