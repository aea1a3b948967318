"""The screens, in order, with the kind of data whose change resets each.

A screen called x is the class `XScreen`, in ui/screens/x.py. Naming it here is all that it needs.
"""

SCREENS = {
    "tokens": "text",
    "counts": "list",
    "sample": "list",
    "train": "list",
    "words": "text",
    "attention": "list",
    "scores": "list",
    "write": "any",
    "layers": "any",
    "chat": "any",
}
