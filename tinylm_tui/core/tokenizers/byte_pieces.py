"""Byte-level byte pairs, as in GPT-2. Every text is bytes, so nothing is ever off the menu."""

from __future__ import annotations

import codecs
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import count, takewhile

import numpy as np

from tinylm_tui.core.arrays import Ints, positions_in
from tinylm_tui.core.tokenizers.byte_pairs import AT_ONCE, Merge, apply_merges, learn_merges
from tinylm_tui.core.tokenizers.pair_counts import GAP, PairCounts, independent

BYTES = 256
FEWEST_TIMES = 5
"""A rarer pair is not merged, so that the pieces do not spell out what a text says only once."""

MARKERS = {"system": 0xFB, "user": 0xFC, "assistant": 0xFD, "end": 0xFE}
"""The special tokens of a conversation. UTF-8 never uses these bytes, so no text can forge one."""
END = MARKERS["end"]

# Plain ranges, so that every regex engine and every version of Unicode cuts alike.
_MARKS = "!-/:-@\\[-`{-~\u00a1-\u00bf\u2010-\u205e\u3001-\u303f\uff01-\uff20"
_LETTER = f"[^\\x00-\\x20\\x7f0-9{_MARKS}]"
WORDS = (
    f"[ '\u2019]?{_LETTER}{{1,20}}| ?[0-9]{{1,3}}| ?[{_MARKS}]{{1,8}}\\n{{0,2}}"
    "|\\n{1,4}| {1,20}(?![^ ])|\\t{1,8}|[\\x00-\\x20\\x7f]"
)
"""No piece crosses from one match to the next. A word takes the space before it along."""

_WORDS = re.compile(WORDS)
_CHARACTERS_AT_ONCE = 1 << 21

codecs.register_error(
    "tinylm-bytes",
    lambda e: ("".join(f"<{b:02X}>" for b in e.object[e.start : e.end]), e.end),
)


def spell(piece: bytes) -> str:
    """A piece's own text, with any part of a character shown as <F0>."""
    return piece.decode("utf-8", "tinylm-bytes")


def texts_of(pieces: Iterable[bytes]) -> Iterator[str]:
    """The text that each piece adds. A character comes with the piece that completes it."""
    return map(codecs.getincrementaldecoder("utf-8")("replace").decode, pieces)


def _utf8(text: str) -> bytes:
    return text.encode(errors="replace")  # half of a surrogate pair is no character


def _words_in_blocks(text: str) -> Iterator[list[str]]:
    start = 0
    while start < len(text):
        words = _WORDS.findall(text, start, start + _CHARACTERS_AT_ONCE)
        if start + _CHARACTERS_AT_ONCE < len(text):
            del words[-2:]  # the block's end may have cut these short
        start += sum(map(len, words))
        yield words


def _pairs_in(words: Iterable[str], times: Ints) -> PairCounts:
    spelled = list(map(_utf8, words))
    # UTF-8 never uses the byte FF, so it can mark the gaps.
    tokens = np.frombuffer(b"\xff".join([b"", *spelled, b""]), np.uint8).astype(np.int32)
    tokens[tokens == 0xFF] = GAP
    return PairCounts(tokens, np.append(0, np.repeat(times, [len(word) + 1 for word in spelled])))


class BytePieces:
    """The 256 bytes, and then one piece for each merge. A text is endless, so has no boundary."""

    boundary = None

    def __init__(self, merges: Sequence[Merge]) -> None:
        self.merges = merges
        self.pieces = [bytes([byte]) for byte in range(BYTES)]
        """Each token's bytes, which may begin or end in the middle of a character."""
        for name, token in MARKERS.items():
            self.pieces[token] = f"<|{name}|>".encode()
        for (left, right), _, _ in merges:
            self.pieces.append(self.pieces[left] + self.pieces[right])
        self._merged = {merge.pair: merge.token for merge in merges}

    @staticmethod
    def learn(text: str, size: int) -> BytePieces:
        """A vocabulary of up to `size` pieces."""
        words = Counter(_WORDS.findall(text))
        pairs = _pairs_in(words, np.fromiter(words.values(), int))
        merges = learn_merges(pairs, BYTES, size - BYTES)
        return BytePieces(list(takewhile(lambda merge: merge.times >= FEWEST_TIMES, merges)))

    def __reduce__(self) -> tuple[type[BytePieces], tuple[Sequence[Merge]]]:
        return BytePieces, (self.merges,)

    def __len__(self) -> int:
        return len(self.pieces)

    def encode(self, text: str) -> list[int]:
        words = (list(_utf8(word)) for word in _WORDS.findall(text))
        return [token for word in words for token in apply_merges(word, self._merged)]

    def encode_long(self, text: str) -> Ints:
        """What `encode` gives, by making each merge in all of the different words at once."""
        blocks = [np.empty(0, np.uint16)]
        for words in _words_in_blocks(text):
            different: dict[str, int] = defaultdict(count().__next__)  # numbers them as they come
            which = np.fromiter(map(different.__getitem__, words), np.intp, len(words))
            pairs = _pairs_in(different, np.ones(len(different), int))
            token = BYTES
            while following := self.merges[token - BYTES :][:AT_ONCE]:
                together = independent((merge.pair for merge in following), token)
                pairs.replace(together, token)
                token += len(together)
            tokens = pairs.tokens()
            gaps = np.flatnonzero(tokens == GAP)
            starts, lengths = gaps[which] + 1, np.diff(gaps)[which] - 1
            blocks.append(tokens[np.repeat(starts, lengths) + positions_in(lengths)].astype("u2"))
        return np.concatenate(blocks)

    def decode(self, ids: Iterable[int]) -> str:
        return b"".join(map(self.pieces.__getitem__, ids)).decode(errors="replace")

    def decode_each(self, ids: Iterable[int]) -> Iterator[str]:
        return texts_of(map(self.pieces.__getitem__, ids))

    def label(self, token: int) -> str:
        return spell(self.pieces[token])

    @cached_property
    def characters(self) -> Ints:
        """How many characters begin in each piece. A marker counts as one."""
        sizes = np.array([sum(byte & 0xC0 != 0x80 for byte in p) for p in self.pieces], "u2")
        sizes[[*MARKERS.values()]] = 1
        return sizes
