import json

import pytest

from tinylm_tui.core.errors import UserError
from tinylm_tui.files.chats import read_chats
from tinylm_tui.files.exports import facts_csv
from tinylm_tui.files.facts import read_facts
from tinylm_tui.files.options import Options
from tinylm_tui.files.source import Source

TABLE = "name,home,food\nZoë,cave,figs\nBo Peep,hill,\nCy,cave,soup\nDee,mill,toast\nEd,,\n"
MESSAGES = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Yo"}]
LINE = json.dumps({"messages": MESSAGES})


def facts(data):
    return read_facts(Source("t.csv", data if isinstance(data, bytes) else data.encode())).facts


def chats(data):
    return read_chats(Source("c.jsonl", data.encode()), Options(), lambda _: None)


@pytest.mark.parametrize(
    "saved",
    [
        TABLE.replace("\n", "\r\n").encode("utf-8-sig"),
        TABLE.replace(",", "\t").encode("utf-16"),
        "sep=;\n" + TABLE.replace(",", ";"),
        TABLE.replace(",", " , ").replace("name", "Name").replace("home", "Home") + "\n,,\n",
        "Our creatures,,\n\n" + TABLE + TABLE,
        TABLE.replace("ë", "e\u0308").replace("Bo P", "Bo\xa0P"),
        "".join(f"{n or ''},{line}\n" for n, line in enumerate(TABLE.splitlines())),
        "Here:\n\n|"
        + TABLE.replace("food\n", "food\n-,-,-\n").replace(",", "|").replace("\n", "|\n|")[:-1],
        f"```csv\n{TABLE}```\n",
    ],
)
def test_a_table_as_people_save_it(saved):
    assert facts(saved) == facts(TABLE)


def test_a_table_is_read_and_written():
    assert "علی\u200cرضا" in facts(TABLE + "علی\u200cرضا,cave,figs").creatures
    read = facts(TABLE)
    assert (read.attributes, read.strangers, len(read.values)) == (("home", "food"), ["Ed"], 7)
    assert facts(facts_csv(read)) == read


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (TABLE.partition("\n")[2], "needs a row of headings"),
        (TABLE + "cy,mill,figs\n", 'name "cy" is there twice'),
        (TABLE + "Flo,cave,figs,nuts\n", "no heading above it"),
        (TABLE + ",cave,figs\n", "has no name"),
        (TABLE + "Flo,\x1b[31m,figs\n", "cannot be shown"),
        (TABLE + f"Flo,{'x' * 31},figs\n", "limit of 30"),
        (TABLE + "".join(f"N{n},a,b\n" for n in range(400)), "at most 400"),
        (TABLE * 9000, "at most 500 kB"),
        ("name,home\nA,b\n", "at least 4"),
        ("", "needs a row of headings"),
    ],
    ids=range(10),
)
def test_a_bad_table_is_refused_with_its_cause(table, message):
    with pytest.raises(UserError, match=message):
        facts(table)


@pytest.mark.parametrize(
    "saved",
    [
        f"\ufeff{LINE}\r\n\r\n{LINE}\r\n",
        json.dumps([{"messages": MESSAGES}] * 2, indent=2),
        f"{json.dumps(MESSAGES)}\n" * 2,
        f"```jsonl\n{LINE}\n{LINE}\n```",
        '{"conversations": [{"from": "human", "value": "Hi"}, {"from": "gpt", "value": "Yo"}]}\n'
        * 2,
        LINE.replace('"Hi"', '[{"type": "text", "text": "Hi"}]').replace("user", "User")
        + "\n"
        + LINE,
        json.dumps({"messages": [*MESSAGES, MESSAGES[0]]}) + f'\n{LINE}\n{{"messages": []}}',
    ],
)
def test_conversations_as_people_save_them(saved):
    assert chats(saved).conversations == [[("user", "Hi"), ("assistant", "Yo")]] * 2


def test_prose_and_other_json_are_not_conversations():
    assert chats('{"text": "Hi"}\n') is chats('Write "role": "user" there.') is None


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ("# a comment", "line 2 is not valid JSON"),
        (LINE[:-3], "line 2 is not valid JSON"),
        (LINE.replace("user", "tool"), 'conversation 2 has a message whose role is "tool"'),
        (LINE.replace('"Yo"', "null"), "conversation 2 has a message with no text"),
        ('{"text": "Hi"}', "conversation 2 has no list"),
    ],
)
def test_bad_conversations_are_refused_with_their_place(second, message):
    with pytest.raises(UserError, match=message):
        chats(f"{LINE}\n{second}")
