"""Build the wheel, install it into a new environment, and use it from another folder."""

import os
import re
import subprocess
import sys
import tempfile
import venv
from contextlib import chdir, closing
from http.client import HTTPConnection
from pathlib import Path

from tests.terminal import Terminal

project = Path(__file__).parents[1]
with tempfile.TemporaryDirectory() as folder, chdir(folder):
    os.environ["XDG_DATA_HOME"] = folder  # not among the user's own runs
    subprocess.run([sys.executable, "-m", "build", "-q", "-o", "dist", project], check=True)
    venv.create("env")
    (wheel,) = Path("dist").glob("*.whl")
    pip = [sys.executable, "-m", "pip", "--python", "env/bin/python", "install", "--quiet"]
    subprocess.run([*pip, wheel], check=True)

    program = "env/bin/tinylm-tui"
    assert b"ready-made" in subprocess.check_output([program, "scores"])
    assert b"whale" in subprocess.check_output([program, "next", "white", "--text", "moby-dick"])
    with Terminal("--tour", program=[program]) as terminal:
        terminal.wait_for("Tour 1/")
        terminal.send("4f")
        terminal.wait_for("finished")
        terminal.send("?")
        terminal.wait_for("Glossary")
    serve = ["serve", "--port", "0", "--web", "--web-port", "0"]
    with Terminal(*serve, program=[program]) as terminal:
        port = int(re.search(r"http://\S+:(\d+)", terminal.wait_for("Ctrl+C"))[1])
        pages = (project / "tinylm_tui/room/web/pages").iterdir()
        for name in ("terminal/textual.js", *(p.name.removesuffix("index.html") for p in pages)):
            with closing(HTTPConnection("127.0.0.1", port)) as connection:
                connection.request("GET", f"/{name}")
                assert connection.getresponse().status == 200, name
print(f"{wheel.name} installs and runs.")
