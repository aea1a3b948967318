"""A text, as one long row of word ids."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import count

import numpy as np

from tinylm_tui.core.arrays import Ints
from tinylm_tui.core.errors import UserError
from tinylm_tui.core.names import Examples
from tinylm_tui.core.spelling import APOSTROPHE, find_words
from tinylm_tui.core.vocabulary import Vocabulary, alphabetical, check_letter_count


class Text:
    def __init__(self, blocks: Iterable[str]) -> None:
        """Take normalised text in blocks cut between words, so it is never all strings."""
        arrival: dict[str, int] = defaultdict(count().__next__)  # numbers words as they come
        kept: list[str] = []
        ids: list[Ints] = []
        starts: list[Ints] = []
        offset = 0
        for block in blocks:
            words, places = find_words(block)
            ids.append(np.fromiter(map(arrival.__getitem__, words), np.int32, len(words)))
            starts.append((places + offset).astype(np.int32))
            kept.append(block)
            offset += len(block)
        if not arrival:
            raise UserError("it holds nothing to learn from")
        letters = set("".join(arrival)) - {APOSTROPHE}
        check_letter_count(len(letters))
        self.letters = Vocabulary(alphabetical(letters))
        self.vocabulary = Vocabulary(alphabetical(arrival))
        in_order = np.argsort([arrival[word] for word in self.vocabulary.symbols])
        self.ids: Ints = in_order.astype(np.int32)[np.concatenate(ids)]
        self.tokens = len(self.ids)
        self.source = "".join(kept)
        self.starts: Ints = np.concatenate(starts)
        """Where each word begins in `source`."""

    @cached_property
    def frequencies(self) -> Ints:
        return np.bincount(self.ids)

    def examples(self, context: int) -> Examples:
        """Every word that has `context` words before it."""
        total = max(0, self.tokens - context)
        return Examples([self.ids[i : i + total] for i in range(context)], self.ids[context:])

    def find(self, phrase: Sequence[int]) -> Ints:
        """The number of each word at which the phrase begins."""
        last = max(0, self.tokens - len(phrase) + 1)
        places = np.flatnonzero(self.ids[:last] == phrase[0])
        for offset, word in enumerate(phrase[1:], 1):
            places = places[self.ids[places + offset] == word]
            if not len(places):
                break
        return places

    def quote(self, first: int, words: int, margin: int) -> tuple[str, str, str]:
        """What stands before, at and after a run of words, with its punctuation."""
        last = first + words - 1
        begin = int(self.starts[first])
        end = int(self.starts[last]) + len(self.vocabulary.symbols[self.ids[last]])
        source = self.source
        return source[max(0, begin - margin) : begin], source[begin:end], source[end : end + margin]
