import re
from collections import Counter
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.samples import HAN, load_text, text_of
from tinylm_tui.core.data.spelling import find_words, normalise, normalise_start, normalise_text
from tinylm_tui.core.tokenizers.vocabulary import alphabetical
from tinylm_tui.files.source import bundled
from tinylm_tui.lessons.tokens import cut_three_ways, merges_of


def slow_merges(source, letters):
    words = [[letters.index(c) for c in word] for word in re.findall("[a-z]+", source)]
    merges = []
    while pairs := Counter(pair for word in words for pair in pairwise(word)):
        best = min(pairs, key=lambda pair: (-pairs[pair], pair))
        for word in words:
            place = 0
            while place < len(word) - 1:
                if tuple(word[place : place + 2]) == best:
                    word[place : place + 2] = [len(letters) + len(merges)]
                place += 1
        merges.append((best, len(letters) + len(merges), pairs[best]))
    return merges, words


@given(st.text("aaabbc '", max_size=80) | st.text("abcdefgh ", min_size=60, max_size=300))
def test_merges_match_recounting_from_scratch(source):
    text = text_of(source := "a " + source)
    expected, words = slow_merges(source, text.letters.symbols)
    merges = merges_of(text, 300)
    assert merges == expected
    cut = cut_three_ways(source, text, merges)["pieces"]
    assert [t.id for t in cut.tokens if t.id is not None] == [t for word in words for t in word]


@pytest.mark.parametrize("letters", [0, 300])
@given(st.lists(st.tuples(st.integers(0, 9), st.text("abя", min_size=1, max_size=2)), min_size=1))
def test_words_that_differ_only_at_the_end_get_their_own_ids(letters, endings):
    words = ["a" * length + ending for length, ending in endings] + HAN[:letters]
    text = text_of(", ".join(words))
    assert [text.tokenizer.symbols[word] for word in text.ids] == words


@given(st.text(max_size=30))
def test_no_cut_drops_anything_but_spaces(sentence):
    text = text_of("the theme of these thin things")
    for cut in cut_three_ways(sentence, text, merges_of(text)).values():
        assert "".join(token.text for token in cut.tokens) == "".join(
            normalise_text(sentence).split()
        )


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("“Won’t,” she said; 'won't'.", ["won't", "she", "said", "won't"]),
        ("rock'n'roll a''b dogs' 4ever x_y", ["rock'n'roll", "a", "b", "dogs", "ever", "x", "y"]),
        ("CAFE\u0301 hy\u00adphen", ["café", "hyphen"]),
        ("नमस्ते दुनिया।", ["नमस्ते", "दुनिया"]),
        ("ΟΔΟΣ, Мир", ["οδος", "мир"]),
        ("你好，世界 ❤\ufe0f ok", ["你好", "世界", "ok"]),
        ("แมว\u200bกิน", ["แมว", "กิน"]),
        ("", []),
    ],
)
def test_what_a_word_is(source, expected):
    assert find_words(normalise_text(source))[0] == expected


@pytest.mark.parametrize(
    ("typed", "lowered", "kept"),
    [
        ("İpek", "ipek", "İpek"),
        ("I\u0307pek", "ipek", "İpek"),
        ("i\u0307pek", "ipek", "ipek"),
        ("Eﬃe ﬂ Ĳs ǅ ﻻ", "effie fl ijs dž لا", "Effie fl IJs Dž لا"),
        ("Æsœß H₂O և", "æsœß h₂o և", "Æsœß H₂O և"),
        ("ΝΙΚΟΣ", "νικος", "ΝΙΚΟΣ"),
    ],
)
def test_spelling(typed, lowered, kept):
    assert (normalise(typed), normalise(typed, keep_case=True)) == (lowered, kept)


def test_the_last_letter_of_a_start_is_not_final():
    starts = ["ΒΑΣ", "ΝΙΚΟΣ ", "νικος", "İ", ""]
    assert list(map(normalise_start, starts)) == ["βασ", "νικος ", "νικος", "i", ""]
    assert normalise_start("ΒΑΣ", keep_case=True) == "ΒΑΣ"


def test_accented_letters_sort_beside_plain_ones():
    assert alphabetical(["zoo", "école", "egg", "eau"]) == ["eau", "école", "egg", "zoo"]


def test_the_story_gives_a_menu_of_226():
    text = load_text(bundled("story").data).text
    assert 1200 <= text.tokens <= 2000
    cuts = cut_three_ways("Don't 4", text, merges_of(text))
    assert (cuts["letters"].vocabulary, cuts["pieces"].vocabulary) == (26, 226)
    assert [token.id for token in cuts["letters"].tokens] == [3, 14, 13, None, 19, None]
