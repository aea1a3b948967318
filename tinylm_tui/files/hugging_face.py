"""A GPT as a Hugging Face model folder, which transformers loads as a Llama."""

import json
from typing import Any

import numpy as np
from safetensors.numpy import save as serialise

from tinylm_tui.core.architecture import Architecture
from tinylm_tui.core.arrays import Floats
from tinylm_tui.core.errors import UserError
from tinylm_tui.core.networks.base import Network
from tinylm_tui.core.tokenizers.byte_pieces import END, MARKERS, WORDS, BytePieces
from tinylm_tui.core.tokenizers.pretrained import BYTE_OF
from tinylm_tui.files.pretrained.names import llama_places
from tinylm_tui.files.writing import prepare_folder, write_whole

_CHAT_TEMPLATE = (
    "{% for message in messages %}<|{{ message.role }}|>{{ message.content }}"
    "{% if message.role == 'assistant' %}<|end|>{% endif %}{% endfor %}"
    "{% if add_generation_prompt %}<|assistant|>{% endif %}"
)
"""What `core.chat.transcript` does, for other programs."""


def _tensors(network: Network) -> dict[str, Floats]:
    places = llama_places(network.architecture, network.weights).items()
    return {f"model.{name}": np.ascontiguousarray(p.view).reshape(p.shape) for name, p in places}


def _config(config: Architecture, vocabulary_size: int) -> dict[str, Any]:
    return {
        "architectures": ["LlamaForCausalLM"],
        "model_type": "llama",
        "vocab_size": vocabulary_size,
        "max_position_embeddings": config.context,
        "hidden_size": config.embedding,
        "intermediate_size": config.hidden,
        "num_hidden_layers": config.layers,
        "num_attention_heads": config.heads,
        "num_key_value_heads": config.key_heads,
        "hidden_act": "silu",
        "rms_norm_eps": config.norm_epsilon,
        "rope_theta": config.rotary_base,
        "tie_word_embeddings": True,
        "torch_dtype": "float32",
        "bos_token_id": None,
        "eos_token_id": None,
    }


def _tokenizer(tokenizer: BytePieces) -> dict[str, Any]:
    letter_of = {byte: letter for letter, byte in BYTE_OF.items()}
    spelled = ["".join(map(letter_of.__getitem__, piece)) for piece in tokenizer.pieces]
    words = {"type": "Split", "pattern": {"Regex": WORDS}, "behavior": "Isolated", "invert": False}
    as_bytes = {"type": "ByteLevel"} | dict.fromkeys(
        ("add_prefix_space", "trim_offsets", "use_regex"), False
    )
    return {
        "version": "1.0",
        "added_tokens": [],
        **dict.fromkeys(("truncation", "padding", "normalizer", "post_processor")),
        "pre_tokenizer": {"type": "Sequence", "pretokenizers": [words, as_bytes]},
        "decoder": as_bytes,
        "model": {
            "type": "BPE",
            "vocab": {piece: token for token, piece in enumerate(spelled)},
            "merges": [[spelled[token] for token in merge.pair] for merge in tokenizer.merges],
        },
    }


def _files(network: Network, *, chats: bool) -> dict[str, bytes]:
    config, tokenizer = network.architecture, network.tokenizer
    form = config.norm, config.norm_gain, config.positions, config.mlp, config.tied
    extras = config.biases, config.pairs, config.distance_bias
    if form != ("rms", True, "rotary", "swiglu", True) or any(extras):
        raise UserError(f"Only a gpt can be exported, and this model is {config.model}.")
    assert isinstance(tokenizer, BytePieces)
    if config.head_size % 2:
        raise UserError(
            f"A Llama's heads have an even size, and these have {config.head_size}. "
            "Train with an embedding that is a multiple of twice the heads."
        )
    documents: dict[str, dict[str, Any]] = {
        "config.json": _config(config, len(tokenizer)),
        "tokenizer.json": _tokenizer(tokenizer),
        "tokenizer_config.json": {
            "tokenizer_class": "PreTrainedTokenizerFast",
            "model_input_names": ["input_ids", "attention_mask"],
            "model_max_length": config.context,
            "clean_up_tokenization_spaces": False,
        },
    }
    if chats:
        plain = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized"), False)
        documents["config.json"]["eos_token_id"] = END
        documents["tokenizer.json"]["added_tokens"] = [
            {"id": token, "content": tokenizer.label(token), "special": True, **plain}
            for token in MARKERS.values()
        ]
        documents["tokenizer_config.json"] |= {
            "chat_template": _CHAT_TEMPLATE,
            "eos_token": tokenizer.label(END),
        }
    files = {name: f"{json.dumps(value, indent=1)}\n".encode() for name, value in documents.items()}
    return files | {"model.safetensors": serialise(_tensors(network), {"format": "pt"})}


def export(network: Network, typed: str, *, replace: bool = False, chats: bool = False) -> None:
    """Nothing is written unless every file may be. The folder's other files are left alone."""
    files = _files(network, chats=chats)
    folder = prepare_folder(typed, files, replace=replace)
    for name, contents in files.items():
        write_whole(str(folder / name), contents, replace=replace)
