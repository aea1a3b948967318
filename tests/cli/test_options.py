"""An option either has an effect or is refused."""

import pytest

from tinylm_tui.cli.arguments import parse
from tinylm_tui.cli.effects import RULES

REFUSED = """
    --screen: --screen train sample
    --tour: --tour short stats
    --theme: --theme dark scores
    --color: --color auto next
    --ascii: --ascii tokenize a
    --tokenizer: --tokenizer gpt2 sample
    --top-k: chat --pretrained gpt2 --top-k 3
    --top-p: chat --pretrained gpt2 --top-p 0.5
    --checkpoint: layers --pretrained gpt2 --checkpoint run
    --context: next --pretrained gpt2 --context 2
    --names: scores --pretrained gpt2 --names list
    --text: train --text story --model transformer
    --names: train --names list --model gpt
    --names: --names list export run folder
    --facts: --facts table sample
    --model: train --fine-tune run --text book --model gpt
    --preset: train --fine-tune run --text book --preset long
    --embedding: train --fine-tune run --text book --embedding 8
    --hidden: train --fine-tune run --text book --hidden 8
    --heads: train --fine-tune run --text book --heads 2
    --last: sample --last
    --last: next --checkpoint run --best --last
    --length: sample --length 5 --tokens 5
    --weights-only: train --weights-only
    --web-port: serve --web-port 80
    --cert: present --cert file
    --key: serve --web --key file
    --text: scores --text book --names list
    --names: tokenize a --names list
    --words: next --words --checkpoint run
    --text: sample --text story --checkpoint run
    --names: sample --names list --words
    --names: --names list stats --text book
    --names: next --names list --checkpoint run
    --lines: --lines
    --lines: stats --text story --lines
    --no-heading: train --names names --no-heading
    --keep-case: serve --keep-case
    --keep-case: tokenize a --text book --keep-case
    --text-encoding: stats --names list --text-encoding cp1252
    --encoding: stats --encoding utf-8
    --encoding: --text moby-dick --encoding cp1252
    --column: scores --column 2
    --encoding: next --text book --encoding cp1252 --text-encoding utf-16
    --column: stats --names list --lines --column 1
    --no-heading: stats --names list --lines --no-heading
    --context: sample --checkpoint run --context 1
    --best: next --best
    --best: sample --words --best
    --no-add-one: stats --words --no-add-one
    --no-add-one: sample --checkpoint run --no-add-one
    --shared-generator: sample -n 1 --shared-generator
    --guest: --guest serve
    --guest: --guest sample
    --out: train --sweep width --out run
    --resume: train --sweep width --resume run
    --sweep: train --sweep rate --steps 0
    --layers: train --sweep layers --layers 2
    --context: train --sweep context --context 2
    --data-share: train --sweep data --data-share 10%
    --force: train --force
    --rate: train --steps 0 --rate 0.1
    --names: --names one stats --names two
    --checkpoint: sample --checkpoint one --checkpoint two
    --names: --names - --text -
    --names: serve --names - --text -
"""
REFUSED = [line.strip().split(": ") for line in REFUSED.strip().splitlines()]
ACCEPTED = """
    --names list --text book --encoding cp1252 --text-encoding utf-8 --column 2
    stats --text book --lines
    --guest --names list --tour
    train --sweep rate --rate 0.1 --data-share 0.5 --steps 9
    stats --text book --no-heading
    --theme light --tokenizer gpt2 serve --tour --screen train
    --tokenizer gpt2 tokenize a --text book --encoding cp1252 --column body
    stats --words --text book
    train --names - --keep-case --no-heading --column 2 --out run --force
    sample --checkpoint run --names list --best
    sample --checkpoint run --names list --length 5 --json
    sample --temperature 0.5 --top-k 5 --top-p 0.9 --shared-generator --no-add-one
    scores --checkpoint one --checkpoint two
    train --text book --lines --out run --weights-only
    export run folder --force --last
"""


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(("option", "line"), REFUSED)
def test_an_option_with_no_effect_is_refused_by_name(option, line, capsys):
    with pytest.raises(SystemExit, match="2"):
        parse(line.split())
    (message,) = capsys.readouterr().err.splitlines()
    assert message.split(": ")[1].startswith(f"{option} ")


def test_every_rule_has_an_example():
    assert {o for rule in RULES for o in rule.options.split()} <= {o for o, _ in REFUSED}


@pytest.mark.parametrize("line", ACCEPTED.strip().splitlines())
def test_options_with_an_effect_are_accepted(line):
    assert parse(line.split()).seed == 1


@pytest.mark.parametrize(
    "command",
    ["", "tokenize a", "next", "sample --temperature 0", "stats", "train", "scores", "serve"],
)
def test_every_command_takes_a_seed_on_either_side(command):
    assert (
        parse(f"{command} --seed 7".split()).seed == parse(f"--seed 7 {command}".split()).seed == 7
    )


def test_a_file_with_a_bundled_name_is_ones_own(tmp_path):
    (tmp_path / "names").touch()
    assert parse(["stats", "--names", "names", "--lines"]).lines


def test_without_add_one_only_what_was_seen_has_a_chance(cli):
    data = {"stdin": b"ab\nac\nab"}
    options = "--names", "-", "--no-add-one", "--json"
    rows = cli("next", "a", *options, **data).json
    assert [(row["token"], row["probability"]) for row in rows] == [("b", 2 / 3), ("c", 1 / 3)]
    assert {row["text"] for row in cli("sample", "-n", 99, *options, **data).json} == {"ab", "ac"}
    assert cli("stats", *options, **data).json["loss"] == pytest.approx(0.21217, abs=1e-5)


@pytest.mark.parametrize(
    ("start", "why"), [("qx", 'No item begins with "qx"'), ("emqxz", 'No item has "qxz"')]
)
def test_without_add_one_an_unseen_start_is_explained(cli, start, why):
    options = start, "--context", 3, "--no-add-one", "--json"
    chances, samples = cli("next", *options), cli("sample", *options, "-n", 1)
    assert chances.json == []
    assert samples.json == [{"text": start, "new": True, "ending": "dead end"}]
    assert why in chances.err
    assert why in samples.err


def test_a_start_is_spelled_as_the_list_is(cli, tmp_path):
    (tmp_path / "formulas").write_text("CO\nCoS\n")
    formulas = "--names", "formulas", "--keep-case"
    assert cli("next", "Co", *formulas, "--json").json[0]["token"] == "S"
    cli("train", *formulas, "--steps", 1, "--out", "run")
    assert cli("sample", "Co", "--checkpoint", "run", "-n", 1).out.startswith("Co")
    greek = cli("next", "ΒΑΣ", "--names", "-", "--json", stdin="ΒΑΣΩ\nΝΙΚΟΣ".encode())
    assert greek.json[0]["token"] == "ω"
