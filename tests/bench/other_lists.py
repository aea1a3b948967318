"""The default transformer against the best counting, on lists unlike the one it was tuned on."""

import re

from tests.bench.report import report, train
from tests.samples import load_list
from tinylm_tui.core.baselines import KneserNey
from tinylm_tui.core.model import loss
from tinylm_tui.files.source import bundled_path


def run(inputs):
    names, book = inputs.names.read_text().split(), bundled_path("moby-dick.txt").read_text()
    words, text = sorted(set(re.findall("[a-z]+", book))), inputs.text.read_text()
    for label, items in (
        ("200 names", names[::160][:200]),
        ("2,000 names", names[::16][:2000]),
        ("the book's words", words),
        ("2,000 of them", words[::8][:2000]),
        ("2,000 of the text's lines", [s for s in text.splitlines() if 20 < len(s) < 80][:2000]),
        ("3,000 neighbours in the book's words", words[5000:8000]),
        ("the book's lines", [line for line in book.splitlines() if 20 < len(line) < 80][:5000]),
    ):
        path = inputs.folder / "other"
        path.write_text("\n".join(items))
        training, held_out = load_list(path.read_bytes(), lines=True).names.split
        counted = loss(KneserNey(training, 4), held_out)
        reports = train("--model", "transformer", "--names", path, "--lines")
        best = min(row["held_out_loss"] for row in reports)
        detail = f"Kneser-Ney {counted:.3f}; {reports[-1]['seconds']:.0f} s"
        report(f"{label}: best held-out loss", best, detail=detail)
