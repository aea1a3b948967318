import time
import tracemalloc
from functools import partial
from itertools import count

import markovify
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, trainers

from tests.bench.report import in_turns, report, seconds
from tests.samples import load_list, load_text
from tinylm_tui.core.counts import Counts
from tinylm_tui.core.sampling import Sampler
from tinylm_tui.lessons import words
from tinylm_tui.lessons.tokens import merges_of


def our_merges(path, merges=200):
    return merges_of(load_text(path.read_bytes()).text, merges)


def their_merges(path, merges=200):
    tokenizer = Tokenizer(models.BPE())
    tokenizer.normalizer, tokenizer.pre_tokenizer = (
        normalizers.Lowercase(),
        pre_tokenizers.Whitespace(),
    )
    size = len(set(path.read_text()[:100_000].lower())) + merges
    tokenizer.train([str(path)], trainers.BpeTrainer(vocab_size=size, show_progress=False))


def our_model(path):
    text = load_text(path.read_bytes()).text
    return text, Counts(text, 2, add_one=False)


def their_model(path):
    return markovify.Text(path.read_text(), state_size=2)


def peak_megabytes(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def our_writer(path):
    """Gives the words that it wrote. Its first use makes the dice, as `compile` does."""
    text, model = our_model(path)
    start, sampler, seeds = words.begin(text, model, ""), Sampler(model), count(1)

    def write(samples, length):
        batches = sampler.stream(start.ids, next(seeds), samples, length)
        written = [" ".join(start.spell(text, s)) for batch in batches for s in batch]
        return sum(line.count(" ") - 1 for line in written)

    return write


def their_writer(path, *, compiled):
    """With its check for copying switched off, which favours the peer."""
    model = their_model(path)
    if compiled:
        model.compile(inplace=True)

    def write(samples, length):
        written = 0
        while written < samples * length:
            written += model.make_sentence(test_output=False).count(" ") + 1
        return written

    return write


def words_a_second(write, repeats):
    def once():
        began = time.perf_counter()
        return write() / (time.perf_counter() - began)

    return max(once() for _ in range(repeats))


def compare_writing(label, path):
    ours, theirs = our_writer(path), their_writer(path, compiled=True)
    for name, shape in (("1,000 x 20", (1000, 20)), ("1 x 20,000", (1, 20_000))):
        writes = [partial(write, *shape) for write in (ours, theirs)]
        mine, peer = in_turns(partial(words_a_second, repeats=1), writes, 25, max)
        detail = f"{mine:,.0f} a second, against {peer:,.0f}"
        report(f"{label}: {name} words, both made ready", mine / peer, "x", least=2, detail=detail)
        mine = words_a_second(lambda s=shape: our_writer(path)(*s), 3)
        peer = max(
            words_a_second(lambda s=shape, c=compiled: their_writer(path, compiled=c)(*s), 2)
            for compiled in (False, True)
        )
        report(f"{label}: {name} words, building included", mine / peer, "x", least=2)


def run(inputs):
    costs = []
    for label, path in (("text", inputs.text), ("text x10", inputs.big_text)):
        for what, ours, theirs, target in (
            ("200 merges, over tokenizers", our_merges, their_merges, 3),
            ("word model, over markovify", our_model, their_model, 3),
        ):
            mine, peer = in_turns(seconds, [partial(f, path) for f in (ours, theirs)], 9)
            report(
                f"{label}: {what}",
                peer / mine,
                "x",
                least=target,
                detail=f"{mine:.3f} s against {peer:.3f} s",
            )
            costs += [mine, peak_megabytes(lambda f=ours, p=path: f(p))]
        peer = peak_megabytes(lambda p=path: their_model(p))
        report(
            f"{label}: word model memory, under markovify",
            peer / costs[-1],
            "x",
            least=1,
            detail=f"{costs[-1]:.0f} MB against {peer:.0f} MB",
        )
        mine, peer = in_turns(
            seconds, [partial(f, path, 2000) for f in (our_merges, their_merges)], 9
        )
        detail = f"{mine:.3f} s against {peer:.3f} s"
        report(f"{label}: 2,000 merges, over tokenizers", peer / mine, "x", least=2, detail=detail)
        compare_writing(label, path)
    kinds = ("merges, time", "merges, memory", "word model, time", "word model, memory")
    for kind, small, large in zip(kinds, costs[:4], costs[4:], strict=True):
        report(f"ten times the text: {kind}", large / small, "x", most=12)

    names = load_list(inputs.names.read_bytes()).names
    model = Counts(names, 1, add_one=True)

    def write():
        for batch in Sampler(model).stream([], 1, 100_000, names.sample_length):
            for sample in batch:
                names.tokenizer.decode(sample.tokens)

    report("100,000 names", seconds(write, 5), "s", most=1)
