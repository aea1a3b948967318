"""Who can be chatted with, and for how long."""

from tinylm_tui.api.guessing import USUAL_TOKENS
from tinylm_tui.core.errors import UserError
from tinylm_tui.core.networks.base import Network
from tinylm_tui.core.networks.gpt import GPT
from tinylm_tui.core.snapshot import Snapshot
from tinylm_tui.lessons.chat.marking import answer_length
from tinylm_tui.lessons.chat.prompts import has_template


def as_assistant(network: Network) -> GPT:
    """Any of our GPTs will do, tuned or not: seeing one ramble is part of the lesson."""
    if not isinstance(network, GPT):
        raise UserError(f"Only a gpt can chat, and this model is {network.architecture.model}.")
    if (name := getattr(network, "name", None)) and not has_template(network):
        raise UserError(
            f"{name} has no chat template, so it only continues text. "
            "Use sample, or a model such as HuggingFaceTB/SmolLM2-135M-Instruct."
        )
    return network


def usual_length(network: GPT, snapshot: Snapshot | None) -> int:
    """Of an answer. A longer one would push its question out of a small model's context."""
    if snapshot and snapshot.facts:
        return answer_length(snapshot.facts, network)
    return min(USUAL_TOKENS, network.context)
