"""Three ways to cut a sentence into tokens: letters, pieces and words."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import NamedTuple

from tinylm_tui.core.merges import Merge
from tinylm_tui.core.spelling import find_words, normalise
from tinylm_tui.core.text import Text


class Token(NamedTuple):
    text: str
    id: int | None
    """None for what is on no menu."""


class Cut(NamedTuple):
    vocabulary: int
    tokens: list[Token]


def _cut(sentence: str, cut_word: Callable[[str], list[Token]]) -> list[Token]:
    """Cut each word. Spaces only separate; anything else between words is marked, not dropped."""
    sentence = normalise(sentence)
    words, starts = find_words(sentence)
    tokens: list[Token] = []
    done = 0
    for word, start in [*zip(words, starts.tolist(), strict=True), ("", len(sentence))]:
        tokens += [Token(mark, None) for mark in sentence[done:start] if not mark.isspace()]
        tokens += cut_word(word) if word else []
        done = start + len(word)
    return tokens


def cut_into_words(sentence: str, text: Text) -> Cut:
    ids = text.vocabulary.ids
    return Cut(len(ids), _cut(sentence, lambda word: [Token(word, ids.get(word))]))


def piece_menu(text: Text, merges: Sequence[Merge]) -> list[str]:
    """The text's letters, then one piece for each merge."""
    menu = list(text.letters.symbols)
    for merge in merges:
        menu.append(menu[merge.left] + menu[merge.right])
    return menu


def cut_into_pieces(sentence: str, text: Text, merges: Sequence[Merge]) -> Cut:
    """Start from letters and replay the merges, earliest first. With none, this cuts letters."""
    letters = text.letters.ids
    glued: dict[tuple[int | None, int | None], int] = {
        (merge.left, merge.right): piece for piece, merge in enumerate(merges, len(letters))
    }

    def cut_word(word: str) -> list[Token]:
        tokens = [Token(letter, letters.get(letter)) for letter in word]
        while options := [
            (glued[left.id, right.id], place)
            for place, (left, right) in enumerate(pairwise(tokens))
            if (left.id, right.id) in glued
        ]:
            piece, place = min(options)
            tokens[place : place + 2] = [Token(tokens[place].text + tokens[place + 1].text, piece)]
        return tokens

    return Cut(len(letters) + len(merges), _cut(sentence, cut_word))


def cut_three_ways(sentence: str, text: Text, merges: Sequence[Merge]) -> dict[str, Cut]:
    return {
        "letters": cut_into_pieces(sentence, text, []),
        "pieces": cut_into_pieces(sentence, text, merges),
        "words": cut_into_words(sentence, text),
    }
