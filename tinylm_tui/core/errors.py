"""The one kind of error that is shown to people."""


class UserError(Exception):
    """Something the user can put right. The message is one sentence or two, and says how."""
