"""Reading lists, texts and tokenizers; reading and writing checkpoints."""
