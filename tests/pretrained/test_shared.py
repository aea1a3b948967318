"""One model for a room: the same answers as alone, in fair turns, and only to fair questions."""

import ast
import json
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from multiprocessing.connection import Client
from pathlib import Path

import numpy as np
import psutil
import pytest

import tinylm_tui
from tests.core.test_transformer import FORMS, random_transformer
from tests.pretrained.test_process import wait_for
from tinylm_tui import UserError
from tinylm_tui.core.dice import Dials
from tinylm_tui.core.networks.side_by_side import Step, each_times, read_side_by_side
from tinylm_tui.core.networks.transformer import Cache, reading
from tinylm_tui.files.pretrained.loading import load
from tinylm_tui.lessons import heads, layers, text_loss
from tinylm_tui.lessons.probe import Part
from tinylm_tui.lessons.writing import Wanted, guess_at, write
from tinylm_tui.remote import model as remote
from tinylm_tui.remote.shared import allowed, requests, service
from tinylm_tui.remote.shared.keeper import SharedModel
from tinylm_tui.remote.shared.line import Line
from tinylm_tui.remote.shared.turns import Share, Turns


@pytest.fixture(scope="module")
def exported(gpt, tmp_path_factory):
    gpt.export(folder := tmp_path_factory.mktemp("shared") / "whale")
    return str(folder)


@pytest.fixture(scope="module")
def room(exported):
    with SharedModel(exported, 20, print) as shared:
        yield shared


@pytest.fixture
def line(room):
    with closing(Line(room.name, room.address)) as line:
        yield line


def wanted(rolled, seed=1, prompt="The whale"):
    return Wanted(prompt, (), rolled, seed, Dials(1.2))


def write_on(ask, seed):
    writing = None
    for rolled in range(2, 42, 2):
        writing = ask(write, wanted(rolled, seed, f"Whale {seed} was"), writing)
    return writing.tokens, ask(guess_at, writing, len(writing.tokens)).odds.chances.tolist()


@pytest.mark.parametrize("group", [1, 4])
@pytest.mark.parametrize("form", FORMS)
def test_texts_side_by_side_get_the_logits_that_each_gets_alone(form, group):
    network, texts = random_transformer(FORMS[form]), [(0,), (0, 1, 3, 3), (0, 2)]
    steps, alone = [], []

    def set_aside(model, batch, cache, trace):
        steps.append(Step(batch, cache))

    for text in texts:
        caches = Cache(), Cache()
        for cache in caches:
            network.read(text, cache)
        alone.append(network.read((*text, 2), caches[0]))
        token = reading.set(set_aside)
        network.read((*text, 2), caches[1])
        reading.reset(token)
    np.testing.assert_allclose(read_side_by_side(network, steps, group), alone, atol=1e-5)


@pytest.mark.parametrize("rows", [5, 64, 577, 3072])
@pytest.mark.parametrize("group", [1, 4])
def test_a_row_is_rounded_as_it_is_alone(rows, group):
    random = np.random.default_rng(1)
    x, matrix = (random.standard_normal((n, 576), np.float32) for n in (30, rows))
    alone = [each_times(row[None], matrix, group)[0] for row in x]
    np.testing.assert_array_equal(each_times(x, matrix, group), alone)
    np.testing.assert_allclose(alone, x @ matrix.T, atol=1e-3)


def test_a_crowd_writes_what_each_would_alone(room, exported):
    def as_guest(room, seed):
        with closing(Line(room.name, room.address)) as line:
            return write_on(line.call, seed)

    with SharedModel(exported, 20, print) as quiet:
        alone = [as_guest(quiet, seed) for seed in range(20)]
    with ThreadPoolExecutor(20) as pool:
        assert list(pool.map(as_guest, [room] * 20, range(20))) == alone


def test_every_screen_gets_what_the_model_itself_gives(line, exported):
    model, off = load(exported), frozenset({Part("head", 1, 2), Part("mlp", 0)})
    (window,) = line.call(text_loss.windows_of, "Call me Ishmael.")
    for function, *given in [
        (layers.sizes,),
        (layers.logit_lens, (5, 6, 7), off, 3),
        (text_loss.total_surprise, window),
        (remote.cut, "é\ud800"),
    ]:
        assert line.call(function, *given) == function(model, *given)
    np.testing.assert_array_equal(line.call(heads.habits), heads.habits(model))
    assert remote.load(line).label == line.name == "whale"


def test_all_that_a_screen_asks_is_allowed():
    asked = {
        ast.unparse(call.args[place]).rpartition(".")[2]
        for path in Path(tinylm_tui.__file__).parent.rglob("*.py")
        for call in ast.walk(ast.parse(path.read_text()))
        if isinstance(call, ast.Call)
        for place, before in enumerate([call.func, *call.args[:-1]][:2])
        if call.args and ast.unparse(before).endswith(("writer.ask", "process.call"))
    }
    assert "write" in asked
    assert asked - {function.__name__ for function in allowed.FUNCTIONS} <= {"function"}


@pytest.mark.parametrize(
    "request_",
    [
        pickle.dumps((print, ())),
        b"[" * 100_000,
        b"{}",
        b'["os.getpid"]',
        b'["tinylm_tui.remote.model.encode",["pathlib.Path","x"]]',
        b'["tinylm_tui.remote.model.encode"]',
        requests.written(layers.neighbours, [1, 10**6]),
        requests.written(layers.logit_lens, [(1, 10**6)]),
        requests.written(layers.logit_lens, [(1, -1)]),
        requests.written(text_loss.total_surprise, [np.arange(200)]),
        requests.written(write, [wanted(1)._replace(chosen=(0.5,))]),
    ],
    ids=lambda request: repr(request[-24:]),
)
def test_anything_else_is_refused_and_the_line_stays_open(room, request_):
    with Client(room.address) as connection:
        connection.send_bytes(request_)
        assert isinstance(connection.recv()[1], UserError)
        connection.send_bytes(requests.written(remote.encode, [""]))
        assert connection.recv() == ([], None)


def test_a_long_request_is_refused_at_both_ends(room, line):
    with pytest.raises(UserError, match="too long"):
        line.call(remote.encode, "a" * requests.MOST_BYTES)
    with Client(room.address) as connection, pytest.raises((OSError, EOFError)):
        connection.send_bytes(json.dumps("a" * requests.MOST_BYTES).encode())
        connection.recv()


def test_a_guests_context_is_bounded(folder, configure):
    configure(max_position_embeddings=8192)
    with SharedModel(str(folder), 1, print) as shared:
        line = Line(shared.name, shared.address)
        assert remote.load(line).context == service.MOST_TOKENS
        writing = line.call(write, wanted(1, prompt="whale ship " * 2000))
        read = len(writing.tokens) - line.call(guess_at, writing, len(writing.tokens)).first_read
        assert read <= service.MOST_TOKENS


def test_nobody_waits_for_an_endless_call_or_a_half_sent_one(room, line):
    endless = [Line(room.name, room.address) for _ in range(6)]
    with Client(room.address) as stuck, ThreadPoolExecutor(6) as pool:
        stuck._send(b"\0\0\1\0half")
        calls = [pool.submit(e.call, write, wanted(10**9, n)) for n, e in enumerate(endless)]
        assert len(line.call(write, wanted(200, seed=77)).tokens) > 200
        assert not any(call.done() for call in calls)
        for other in endless:
            other.close()
        assert all("closed" in str(call.exception(30)) for call in calls)


def test_a_model_that_ends_is_started_again(exported):
    log, before = [], {*psutil.Process().children()}
    with SharedModel(exported, 1, log.append) as shared:
        line = Line(shared.name, shared.address)
        first = line.call(write, wanted(5))
        (child,) = {*psutil.Process().children()} - before
        child.kill()
        wait_for(lambda: log)
        assert line.call(write, wanted(5)) == first
    assert {*psutil.Process().children()} == before
    with pytest.raises(UserError, match="has stopped"):
        line.call(write, wanted(6))


def test_a_model_that_cannot_load_is_refused_at_the_start(folder):
    (folder / "model.safetensors").write_bytes(b"")
    with pytest.raises(UserError), SharedModel(str(folder), 1, print):
        pass


def test_followers_cost_one_reading_whoever_asks_first(exported):
    class Quiet:
        def poll(self):
            return False

    model, tokens_read = load(exported), []
    room = service.Service(model, 3)
    read = room._read
    room._read = lambda *given: (tokens_read.append(given[3].tokens.size), read(*given))[1]
    guests = [service._Guest(Quiet(), model.for_one_reader(1024)) for _ in range(3)]
    writing, token = None, reading.set(reading.get())
    for rolled in range(1, 13):
        request = requests.written(write, [wanted(rolled), writing])
        (answer,) = {room._answer(guests[(rolled + n) % 3], request) for n in range(3)}
        writing, _ = pickle.loads(answer)
    reading.reset(token)
    assert sum(tokens_read) == len(writing.tokens) - 1


def test_the_first_tokens_surprise_leaves_the_cached_text(exported):
    model = load(exported)
    model.odds([(5, 6, 7)])
    first, second = model.odds([(), (5,)])
    assert model.cache().tokens == (5, 6, 7)
    np.testing.assert_allclose(first.chances, model.odds([model.opened(())])[0].chances)
    np.testing.assert_allclose(second.chances, model.odds([(5,)])[0].chances, 1e-4)


def test_turns_go_to_whoever_has_had_least_and_tokens_go_together():
    """One guest's passes take a second each. Four others write, at a second for each batch."""
    events, now = [], threading.local()

    def spend(event):
        events.append(event)
        now.seconds += 1

    def read_together(steps):
        spend(len(steps))
        return [step * 2 for step in steps]

    turns = Turns(1, read_together, lambda: vars(now).setdefault("seconds", 0))

    def hog():
        with turns.taken(share := Share()):
            for _ in range(3):
                turns.give_way(share)
                spend("long")

    def writer(number):
        with turns.taken(share := Share()):
            return [turns.read(share, number) for _ in range(8)]

    with ThreadPoolExecutor(5) as pool:
        with turns.taken(Share()):
            pool.submit(hog)
            wait_for(lambda: turns.waiting)
            written = pool.map(writer, [1, 2, 3, 4])
            wait_for(lambda: len(turns.waiting) == 5)
        assert list(written) == [[number * 2] * 8 for number in (1, 2, 3, 4)]
    assert events == ["long", 4, 4, 4, 4, "long", 4, 4, 4, 4, "long"]
