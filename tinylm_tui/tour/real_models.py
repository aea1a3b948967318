"""The pretrained models that a step can use. A tour never starts a download."""

from tinylm_tui.derived.pretrained import OpenModels, is_named_as_tuned


def at_hand(models: OpenModels, *, for_chat: bool) -> list[str]:
    """Those that are open, and then any that are downloaded. Chat needs one that was tuned."""
    names, offered = [*models.processes], []
    if not models.is_in_room:  # where guests could not follow
        from tinylm_tui.files import access
        from tinylm_tui.files.pretrained import catalogue

        offered = [] if access.is_locked() else [offer.name for offer in catalogue.OFFERED]
        offered = [*filter(catalogue.is_cached, offered)]
        # The user's own stay open, so there may be no room for more.
        if for_chat and len(names) < 2 and {*names} <= {*catalogue.PAIR}:
            names = [name for name in catalogue.PAIR if name in (*names, *offered)]
    names = names or offered[:1]
    return names if not for_chat or any(map(is_named_as_tuned, names)) else []
