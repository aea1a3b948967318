"""The GPT beside nanoGPT's recipe for a CPU, and how quickly it answers."""

from functools import cache
from itertools import islice

from tests.bench import torch_gpt, torch_twin
from tests.bench.report import report, seconds, train_and_time
from tinylm_tui.core.prose import Prose
from tinylm_tui.core.sampling import Sampler
from tinylm_tui.files.texts import ready_made_gpt


@cache
def peer(path):
    return torch_gpt.seconds_and_loss(path.read_text("utf-8"))


def is_reference(inputs):
    """The targets for the loss belong to Shakespeare."""
    return inputs.text.name == "shakespeare.txt"


def writing(text):
    network = ready_made_gpt().network
    prompt, pieces = text[:2000], network.tokenizer

    def keystroke():
        sampler = Sampler(network)
        sampler.odds([sampler.context_after(pieces.encode(prompt))])

    written = seconds(lambda: list(islice(Sampler(network).one_by_one([], 1), 2000)), 3)
    report("ready-made gpt, pieces written a second", 2000 / written, least=1000)
    report("its chances after 2,000 characters", 1000 * seconds(keystroke, 5), "ms", most=30)
    along = seconds(lambda: Sampler(network).odds_along(pieces.encode(prompt)), 3)
    report("its chances after every piece of them", 1000 * along, "ms")


def run(inputs):
    text, (theirs, their_loss) = inputs.text.read_text("utf-8"), peer(inputs.text)
    lines, measuring = train_and_time("--text", inputs.text)
    goal = 1.88 if is_reference(inputs) else their_loss
    ours = next(line["seconds"] for line in lines if line["held_out_loss"] <= goal)
    detail = f"{ours:.2f} s against {theirs:.1f} s, by when it has {their_loss:.3f}"
    report(f"gpt, sooner to {goal:.2f} held out", theirs / ours, "x", least=20, detail=detail)
    end = lines[-1]
    most = 1.57 if is_reference(inputs) else None
    report("gpt, final held-out loss", end["held_out_loss"], most=most)
    detail = f"{end['seconds']:.1f} s"
    report("gpt, run over PyTorch's time", end["seconds"] / theirs, most=0.5, detail=detail)
    report("gpt, time added by measuring", measuring, most=0.25)
    torch_twin.compare("gpt", Prose(text))
    writing(text)
