"""Everything that a terminal, or the link to it, can get wrong is handled in here."""
