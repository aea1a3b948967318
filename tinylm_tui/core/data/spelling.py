"""One spelling for all text, and the rule for what a word is."""

import re
import unicodedata

import numpy as np

from tinylm_tui.core.arrays import Flags, Ints

APOSTROPHE = "'"

# What word processors and web pages slip in without the writer choosing it.
_LOOKALIKES = {
    **dict.fromkeys("\u2018\u2019\u02bc", APOSTROPHE),
    **dict.fromkeys("\u00a0\u202f", " "),
    **dict.fromkeys("\u00ad\u200b\u200e\u200f\u2060\ufeff", ""),
}
# Letters joined for print or for old encodings: ĳ, ǆ, ﬁ and their Armenian and Arabic kin.
# Not æ, œ, ß or և, which are letters in their own right.
_LIGATURE = re.compile(
    "[\u0132\u0133\u01c4-\u01cc\u01f1-\u01f3\ufb00-\ufb06\ufb13-\ufb17\ufef5-\ufefc]"
)
_OTHER, _LETTER, _MARK = range(3)


def normalise(text: str, keep_case: bool = False) -> str:
    """Lower case and NFC, with one kind of apostrophe, no ligatures and no invisible typography."""
    if not keep_case:
        text = text.lower()
    if text.isascii():
        return text
    for lookalike, plain in _LOOKALIKES.items():
        text = text.replace(lookalike, plain)
    text = _LIGATURE.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    text = text.replace("i\u0307", "i")  # Python lowers İ to an i and a second dot
    return unicodedata.normalize("NFC", text)


def normalise_start(typed: str, keep_case: bool = False) -> str:
    """Spell the start of an item, whose last letter is not final: ΒΑΣ is βασ, not βας."""
    return normalise(typed + "a", keep_case)[:-1]


def normalise_text(text: str) -> str:
    """Spell running text, where a zero-width space separates words, as it does in Thai."""
    return normalise(text.replace("\u200b", " "))


def code_points(text: str) -> Ints:
    return np.frombuffer(text.encode("utf-32-le", "replace"), np.uint32)


def _kind(character: str) -> int:
    if character.isalpha():
        return _LETTER
    joiner = character in "\u200c\u200d"  # spelled inside Persian and Indic words
    return _MARK if joiner or unicodedata.category(character)[0] == "M" else _OTHER


def in_words(codes: Ints) -> Flags:
    """Which characters are part of a word: letters, their marks and inner apostrophes."""
    seen = np.bincount(codes)
    table = np.zeros(len(seen), np.uint8)
    for code in np.flatnonzero(seen).tolist():
        table[code] = _kind(chr(code))
    kinds = table.take(codes)
    letters: Flags = kinds == _LETTER
    inside = letters.copy()
    if _MARK in table:  # a mark goes with the character that carries it
        carriers = np.where(kinds == _MARK, 0, np.arange(len(codes)))
        inside = letters[np.maximum.accumulate(carriers)]
    inside[1:-1] |= (codes[1:-1] == ord(APOSTROPHE)) & inside[:-2] & letters[2:]
    return inside


def word_edges(codes: Ints) -> tuple[Ints, Ints]:
    """Where each word starts, and where it ends."""
    edges = np.flatnonzero(np.diff(in_words(codes), prepend=False, append=False))
    return edges[::2], edges[1::2]


def cut_out(text: str, starts: Ints, ends: Ints) -> list[str]:
    return [text[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]


def find_words(text: str) -> tuple[list[str], Ints]:
    """The words of a normalised text, and where each starts.

    "don't stop!" gives ["don't", "stop"] and [0, 6].
    """
    starts, ends = word_edges(code_points(text))
    return cut_out(text, starts, ends), starts
