"""A text, as one long row of word ids."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain, count

import numpy as np

from tinylm_tui.core.arrays import Flags, Ints, renumber
from tinylm_tui.core.data.sequences import Examples
from tinylm_tui.core.data.spelling import APOSTROPHE, code_points, cut_out, word_edges
from tinylm_tui.core.errors import UserError
from tinylm_tui.core.tokenizers.vocabulary import Vocabulary, alphabetical, check_letter_count
from tinylm_tui.core.tokenizers.words import Words


def _group_repeats(codes: Ints, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
    """One word of each group of equal words, and every word's group: "the" is looked up once.

    A short word's letters fit side by side in one number. A longer word is a group of its own.
    """
    ranks = np.cumsum(np.bincount(codes, minlength=1) > 0)
    letters = np.pad(ranks.astype(np.min_scalar_type(ranks[-1])).take(codes), (0, 8))
    ahead = np.ndarray(len(codes), "<i8", letters, strides=letters.strides)[starts]
    bits = (ends - starts) * 8 * letters.itemsize
    keys, groups = renumber(np.where(bits < 64, ahead & ~(-1 << bits), ~starts))
    examples = np.empty(len(keys), np.intp)
    examples[groups] = np.arange(len(groups))
    return examples, groups


class Text:
    def __init__(self, blocks: Iterable[str]) -> None:
        """Take normalised text in blocks cut between words, so it is never all strings."""
        arrival: dict[str, int] = defaultdict(count().__next__)  # numbers words as they come
        kept: list[str] = []
        ids: list[Ints] = []
        starts: list[Ints] = []
        offset = 0
        for block in blocks:
            codes = code_points(block)
            places, ends = word_edges(codes)
            examples, which = _group_repeats(codes, places, ends)
            words = cut_out(block, places[examples], ends[examples])
            ids.append(np.fromiter(map(arrival.__getitem__, words), np.int32, len(words))[which])
            starts.append((places + offset).astype(np.int32))
            kept.append(block)
            offset += len(block)
        if not arrival:
            raise UserError("it holds nothing to learn from")
        letters = set("".join(arrival)) - {APOSTROPHE}
        check_letter_count(len(letters))
        self.letters = Vocabulary(alphabetical(letters))
        self.tokenizer = Words(alphabetical(arrival))
        in_order = np.argsort([arrival[word] for word in self.tokenizer.symbols])
        self.ids: Ints = in_order.astype(np.int32)[np.concatenate(ids)]
        self.tokens = len(self.ids)
        self.source = "".join(kept)
        self.starts: Ints = np.concatenate(starts)
        """Where each word begins in `source`."""

    @cached_property
    def frequencies(self) -> Ints:
        return np.bincount(self.ids)

    def spelled_out(self) -> tuple[Ints, Ints]:
        """Each different word as letter ids, with -1 between, and each letter's word's count."""
        codes = code_points(f" {' '.join(self.tokenizer.symbols)} ")
        table = np.full(int(codes.max()) + 1, -1)  # an apostrophe is a gap too
        table[code_points("".join(self.letters.symbols))] = np.arange(len(self.letters))
        lengths = np.diff(np.flatnonzero(codes == ord(" ")))
        return table[codes], np.append(0, np.repeat(self.frequencies, lengths))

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

    def holds(self, phrases: Sequence[Sequence[int]]) -> Flags:
        """Whether each phrase occurs, for about the cost of finding one.

        All are read together, a word at a time. Phrases that agree so far form a group, and
        a place in the text stays with a group for as long as it agrees too.
        """
        base = len(self.tokenizer) + 1
        words = np.fromiter(chain.from_iterable(phrases), np.int64)
        lengths = np.fromiter(map(len, phrases), np.int64)
        firsts, found = lengths.cumsum() - lengths, lengths == 0
        sought = np.flatnonzero(lengths)
        places = np.flatnonzero(np.isin(self.ids, np.unique(words[firsts[sought]])))
        groups: Ints = np.zeros_like(sought)
        place_groups, read = np.zeros_like(places), 0
        while len(sought):
            keys, groups = renumber(groups * base + words[firsts[sought] + read])
            place_keys = place_groups * base + self.ids.take(places + read, mode="clip")
            place_groups = keys[:-1].searchsorted(place_keys)
            agreeing = (keys[place_groups] == place_keys) & (places + read < self.tokens)
            places, place_groups, read = places[agreeing], place_groups[agreeing], read + 1
            present = np.bincount(place_groups, minlength=len(keys))[groups] > 0
            whole = lengths[sought] == read
            found[sought[present & whole]] = True
            sought, groups = sought[present & ~whole], groups[present & ~whole]
        return np.asarray(found)

    def quote(self, first: int, words: int, margin: int) -> tuple[str, str, str]:
        """What stands before, at and after a run of words, with its punctuation."""
        last = first + words - 1
        begin = int(self.starts[first])
        end = int(self.starts[last]) + len(self.tokenizer.symbols[self.ids[last]])
        source = self.source
        return source[max(0, begin - margin) : begin], source[begin:end], source[end : end + margin]
