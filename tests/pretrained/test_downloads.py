"""Against a hub of our own, on this computer."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants

from tinylm_tui import UserError
from tinylm_tui.files.pretrained import catalogue, loading

NAME = catalogue.OFFERED[0].name


@pytest.fixture
def asked(folder, tmp_path, monkeypatch, request):
    """Serves the folder under every name. Gives the requests so far."""
    requests = []

    class Hub(BaseHTTPRequestHandler):
        def answer(self):
            file = folder / self.path.rpartition("/")[2]
            requests.append((self.command, file.name))
            data = file.read_bytes() if file.is_file() else b""
            self.send_response(200 if data else 404)
            self.send_header("X-Repo-Commit", "a" * 40)
            self.send_header("Content-Length", str(len(data)))
            if data:
                self.send_header("ETag", hashlib.sha256(data).hexdigest())
            elif getattr(request, "param", "hub") == "hub":
                self.send_header("X-Error-Code", "EntryNotFound")
            self.end_headers()
            self.wfile.write(data if self.command == "GET" else b"")

        do_HEAD = do_GET = answer

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, args=[0.01], daemon=True).start()
        address, cache = f"http://127.0.0.1:{hub.server_port}", str(tmp_path / "cache")
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", cache)
        monkeypatch.setenv("HF_ENDPOINT", address)
        monkeypatch.setenv("HF_HUB_CACHE", cache)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield requests
        hub.shutdown()


@pytest.mark.parametrize("asked", ["hub", "a mirror with bare 404s"], indirect=True)
def test_nothing_comes_until_asked_for_and_then_only_once(asked, folder):
    assert not catalogue.is_cached(NAME)
    with pytest.raises(UserError, match="not been downloaded"):
        loading.load(NAME)
    assert not asked
    rest = sum(file.stat().st_size for file in folder.iterdir() if file.name != "config.json")
    assert catalogue.download_size(NAME) == rest
    assert [file for method, file in asked if method == "GET" and "." in file] == ["config.json"]
    catalogue.download(NAME, (shares := []).append)
    assert (shares[0], shares[-2], len(shares) > 8, sorted(shares)) == (0, 1, True, shares)
    asked.clear()
    catalogue.download(NAME)
    assert (loading.load(NAME).context, catalogue.download_size(NAME), asked) == (128, 0, [])


def test_a_download_can_be_cancelled_and_begun_again(asked):
    def cancel(share):
        if share > 0.5:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        catalogue.download(NAME, cancel)
    assert not catalogue.is_cached(NAME)
    catalogue.download(NAME)
    assert loading.load(NAME).context == 128


def test_a_tokenizer_or_an_unsupported_model_fetches_no_weights(asked, configure):
    configure(model_type="bert")
    catalogue.download(NAME, weights=False)
    assert len(loading.load_tokenizer(NAME)) == 2048
    with pytest.raises(UserError, match="bert"):
        catalogue.download(NAME)
    assert all(file != "model.safetensors" for _, file in asked)


def test_weights_that_changed_in_the_cache_are_noticed(asked, tmp_path):
    catalogue.download(NAME)
    (file,) = (tmp_path / "cache").rglob("model.safetensors")
    file.write_bytes(file.read_bytes()[:-400] + bytes(400))
    with pytest.raises(UserError, match=r"damaged\. Delete"):
        loading.load(NAME)


def test_a_guest_gets_no_model_even_if_the_host_has_it(asked, guest):
    catalogue.download(NAME)
    asked.clear()
    guest()
    for attempt, name in (
        (loading.load, NAME),
        (catalogue.download, catalogue.OFFERED[1].name),
    ):
        with pytest.raises(UserError, match="Guests"):
            attempt(name)
    assert not asked


def test_the_command_says_the_size_the_first_time(asked, cli, folder):
    notes = [cli("next", "a", "--pretrained", NAME, "--top-k", 1).err for _ in range(2)]
    size = sum(file.stat().st_size for file in folder.iterdir())
    assert (f"Downloading {size / 1e6:.1f} MB" in notes[0], notes[1]) == (True, "")
