"""The web server, through an HTTP client. test_web_pages.py has the real browser."""

import asyncio
import json
import re
import socket
import ssl
import subprocess
from contextlib import ExitStack

import aiohttp
import psutil
import pytest

from tests.room.harness import CODE, Server
from tests.room.web_harness import WebServer, make_certificate
from tests.terminal import PROGRAM
from tinylm_tui.room.web import door, guest, names


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with WebServer(tmp_path_factory.mktemp("web")) as server:
        yield server
        assert "Traceback" not in (log := server.close())
        assert CODE not in log


@pytest.fixture
async def client():
    async with aiohttp.ClientSession() as client:
        yield client


async def connect(client, server, *first):
    link = await client.ws_connect(f"{server.url}/socket", origin=server.url)
    if first:
        await link.send_json(first)
    return link


async def heard(link, kind):
    """The next message of that kind, or None once the link has closed."""
    async with asyncio.timeout(30):
        async for message in link:
            if isinstance(message.data, str) and (said := json.loads(message.data))[0] == kind:
                return said[1:]
    return None


def listening(server):
    connections = psutil.Process(server.process.pid).net_connections("tcp")
    return {tuple(c.laddr) for c in connections if c.status == psutil.CONN_LISTEN}


def test_it_is_off_unless_asked_for_and_then_on_loopback(server, tmp_path):
    with Server(tmp_path) as plain:
        assert listening(plain) == {("127.0.0.1", int(plain.port))}
    assert listening(server) == {("127.0.0.1", int(server.port)), ("127.0.0.1", server.web_port)}
    assert "unencrypted" in server.banner


@pytest.mark.parametrize(
    ("path", "status"),
    [("/", 200), ("/terminal/textual.js", 200), ("/%2e%2e/site.py", 404), ("/socket", 400)],
)
async def test_every_response_has_the_policy(server, client, path, status):
    async with client.get(server.url + path) as response:
        policy = response.headers["Content-Security-Policy"]
        assert response.status == status
    assert "default-src 'none'" in policy
    assert not re.search(r"unsafe|http|\*", policy)


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:1", 200),
        ("[::1]:8080", 200),
        (f"{socket.gethostname().upper()}:8080", 200),
        ("other.example", 421),
        ("localhost.other.example", 421),
        ("127.0.0.1.other.example", 421),
    ],
)
async def test_another_sites_name_is_refused(server, client, host, status):
    async with client.get(server.url, headers={"Host": host}) as response:
        assert response.status == status


@pytest.mark.parametrize("origin", [None, "null", "http://other.example", "http://127.0.0.1:1"])
async def test_another_sites_page_is_refused(server, client, origin):
    with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
        await client.ws_connect(f"{server.url}/socket", origin=origin)
    headers = {"Origin": origin} if origin else {}
    async with client.post(f"{server.url}/checkpoint", headers=headers) as response:
        assert response.status == 403


async def test_a_connection_has_one_guess(server, client):
    link = await connect(client, server, "join", "wrong", None)
    await link.send_json(["join", CODE, None])
    assert (await heard(link, "refused"))[1] is True
    assert await heard(link, "seated") is None


@pytest.mark.parametrize(
    "text",
    ["", "{}", "[" * 5000, '["keys"]', '["resize",1.5,2]', json.dumps(["rename", "a" * 20_000])],
    ids=lambda text: text[:16],
)
async def test_what_the_page_never_sends_closes_the_link(server, client, text):
    stranger, seated = await connect(client, server), await connect(client, server)
    await seated.send_json(["join", CODE, None])
    assert await heard(seated, "view")
    for link in (stranger, seated):
        await link.send_str(text)
        assert await heard(link, "ended") is None


async def test_a_refused_action_is_explained_and_the_link_stays(server, client):
    link = await connect(client, server, "join", CODE, None)
    for action in (["rename", "\x1b[2J"], ["rename", "\ud800"], ["vote", "x", "y"], ["guess", "a"]):
        await link.send_json(action)
        assert await heard(link, "trouble")


async def test_a_checkpoint_needs_the_seats_own_code(server, client):
    link = await connect(client, server, "join", CODE, [10**30, -1])
    (code,) = await heard(link, "seated")
    for body, status in [
        (json.dumps({"code": CODE, "run": "x"}), 403),
        (json.dumps({"code": code, "run": "../x"}), 404),
        ("[", 400),
        (" " * (guest.MOST_BYTES + 1), 413),
    ]:
        url, headers = f"{server.url}/checkpoint", {"Origin": server.url}
        async with client.post(url, data=body, headers=headers) as response:
            assert response.status == status


async def test_idle_connections_give_way_and_never_to_a_seated_guest(server, client):
    link = await connect(client, server, "join", CODE, None)
    await heard(link, "seated")
    with ExitStack() as stack:
        address = "127.0.0.1", server.web_port
        idle = [
            stack.enter_context(socket.create_connection(address, 30))
            for _ in range(door._MOST_AT_THE_DOOR + 1)
        ]
        assert idle[0].recv(1) == b""
        idle[-1].sendall(f"GET /{CODE} HTTP/9\r\n\r\n".encode())
        assert b" 400 " in idle[-1].recv(100)
        assert await heard(await connect(client, server, "join", CODE, None), "seated")
    await link.send_json(["ping"])
    assert await heard(link, "pong") == []


async def test_ssh_and_browsers_share_the_seats(tmp_path, client):
    with WebServer(tmp_path, "--max-guests", 1) as server:
        link = await connect(client, server, "join", CODE, None)
        (code,) = await heard(link, "seated")
        why, is_wrong = await heard(await connect(client, server, "join", CODE, None), "refused")
        assert "full" in why
        assert not is_wrong
        with server.join(code) as terminal:
            terminal.wait_for(code)
            assert "somewhere else" in (await heard(link, "ended"))[0]
            link = await connect(client, server, "join", code, [80, 24])
            assert await heard(link, "seated") == [code]
            terminal.exit_status()
        closing = asyncio.create_task(asyncio.to_thread(server.close))
        why, card, can_return = await heard(link, "ended")
        assert ("closed" in why, card["runs"], can_return) == (True, [], False)
        assert code not in await closing


async def test_https_answers_to_the_certificates_name(tmp_path, client):
    cert, key = make_certificate(tmp_path)
    trust = {"ssl": ssl.create_default_context(cafile=cert), "server_hostname": "room.example"}
    with WebServer(tmp_path, "--cert", cert, "--key", key) as server:
        assert "unencrypted" not in server.banner
        url, headers = f"{server.url}/socket", {"Host": "room.example"}
        with pytest.raises(aiohttp.WSServerHandshakeError, match="403"):
            await client.ws_connect(url, origin="http://room.example", headers=headers, **trust)
        link = await client.ws_connect(url, origin="https://room.example", headers=headers, **trust)
        await link.send_json(["join", CODE, None])
        assert await heard(link, "seated")
        await link.close()


def test_the_address_for_guests():
    assert names.name_for_guests("::1", ()) == "[::1]"
    assert names.name_for_guests("0.0.0.0", ("*.example", "room.example")) == "room.example"
    assert not names.name_for_guests("0.0.0.0", ()).startswith(("0.", "127."))


def test_bad_options_get_one_line(server, tmp_path):
    cert, _ = make_certificate(tmp_path)
    locked = make_certificate(tmp_path, "other.example", b"secret")
    web = ["--web", "--web-port", "0"]
    for options, why in [
        (["--web-port", 1], "without --web"),
        (["--cert", cert], "without --web"),
        ([*web, "--key", cert], "without --cert"),
        ([*web, "--cert", ""], "Cannot read"),
        ([*web, "--cert", cert, "--key", tmp_path / "none"], "Cannot read"),
        ([*web, "--cert", locked[1]], "not hold a certificate"),
        ([*web, "--cert", cert], "not hold the private key"),
        ([*web, "--cert", locked[0], "--key", locked[1]], "passphrase"),
        (["--web", "--web-port", server.web_port], "another with --web-port"),
    ]:
        command = [PROGRAM, "serve", "--port", "0", *map(str, options)]
        done = subprocess.run(command, capture_output=True, text=True, timeout=60)
        (line,) = done.stderr.splitlines()
        assert done.returncode
        assert why in line
