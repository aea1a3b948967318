import json

import pytest

import tinylm_tui
from tinylm_tui.files import checkpoints
from tinylm_tui.files.source import bundled_path

TUNE = bundled_path("assistant/tune.safetensors")


@pytest.mark.slow
def test_the_stages_meet_their_marks_and_chat_gives_those_answers(cli, tmp_path):
    pretrain, tune, decline = cli("assistant", "--seed", 2, "--out", "a", "--json").json
    assert [line["stage"] for line in (pretrain, tune, decline)] == ["pretrain", "tune", "decline"]
    assert pretrain["untaught"] < 0.2 and tune["untaught"] >= 0.85 and tune["invented"] >= 0.8
    assert decline["declined"] >= 0.85 and decline["untaught"] >= 0.8
    questions = json.loads((tmp_path / "a/questions.json").read_text())
    assert all((row["answer"] is None) == (row["group"] == "stranger") for row in questions)
    model, untaught = (
        tinylm_tui.load(tmp_path / "a/tune.safetensors"),
        [q for q in questions if q["group"] == "untaught"],
    )
    right = sum(f" {row['answer']}." in model.chat(row["question"]) for row in untaught)
    assert right / len(untaught) == pytest.approx(tune["untaught"], abs=0.01)
    asked = cli(
        "chat", questions[-1]["question"], "--checkpoint", "a/decline.safetensors", "--json"
    )
    assert asked.json["answer"] == "I do not know." and "never has" in asked.err
    assert "already exists" in cli("assistant", "--out", "a", status=1).err


def test_a_conversation_is_carried_by_its_context(cli):
    facts = checkpoints.read(TUNE).facts
    name, home, food, _ = facts.rows[0]
    later = "What does it eat?\nWhat colour is it?\nWhere does it live?"
    typed = f"where does {name.lower()} live\n{later}".encode()
    done = cli("chat", "--checkpoint", TUNE, stdin=typed)
    assert done.out.splitlines()[:2] == [f"It lives in the {home}.", f"It eats {food}."]
    assert "no longer reads 1 earlier turn" in done.err
    note = f"{facts.strangers[0]} eats socks."
    asked = cli(
        "chat", f"What does {facts.strangers[0]} eat?", "--checkpoint", TUNE, "--system", note
    )
    assert asked.out == "It eats socks.\n"


def test_fine_tuning_on_chats_resuming_and_exporting(cli, tmp_path):
    said = [("user", "Ahoy {}?"), ("assistant", "Aye!")]
    lines = (
        {"messages": [{"role": r, "content": c.format(n)} for r, c in said]} for n in range(150)
    )
    (tmp_path / "c.jsonl").write_text("".join(f"{json.dumps(line)}\n" for line in lines))
    tuning = "train", "--text", "c.jsonl", "--json"
    reports = cli(*tuning, "--fine-tune", TUNE, "--steps", 40, "--rate", 0.03, "--out", "c.st").json
    assert reports[-1]["held_out_loss"] < 0.1 * reports[0]["held_out_loss"]
    assert cli(*tuning, "--resume", "c.st", "--steps", 42).json[-1]["step"] == 42
    assert "Give that file" in cli("train", "--resume", "c.st", status=1).err
    cli("export", "c.st", "exported")
    ours, theirs = (
        cli("chat", "Ahoy 99?", *model, "--json").json
        for model in (("--checkpoint", "c.st"), ("--pretrained", "./exported"))
    )
    assert ours == theirs and ours["answer"] == "Aye!"


def test_fine_tuning_on_a_text_starts_from_the_weights(cli):
    reports = cli(
        "train", "--fine-tune", "moby-dick", "--text", "story", "--steps", 6, "--json"
    ).json
    assert reports[-1]["held_out_loss"] < reports[0]["held_out_loss"] < 1.9


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        ("train --fine-tune moby-dick", 2, "needs something to learn"),
        ("train --fine-tune moby-dick --text story --layers 1", 2, "keeps that GPT's shape"),
        (f"train --fine-tune {bundled_path('names.safetensors')} --text story", 1, "Only a gpt"),
        (f"chat Hi --checkpoint {bundled_path('names.safetensors')}", 1, "Only a gpt"),
        (f"train --resume {TUNE}", 1, "--fine-tune"),
        ("chat Hi", 2, "needs a model"),
        ("assistant --force", 2, "without --out"),
        ("--facts x sample", 2, "for assistant and the app"),
        ("assistant --facts none.csv", 1, "none.csv"),
    ],
    ids=range(9),
)
def test_refusals(cli, command, status, message):
    assert message in cli(*command.split(), status=status).err
