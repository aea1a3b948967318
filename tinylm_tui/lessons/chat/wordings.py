"""The words that the world is made of."""

from typing import NamedTuple


class Wording(NamedTuple):
    """Templates for one kind of fact."""

    tellings: tuple[str, ...]
    questions: tuple[str, ...]
    follow_up: str
    """A question about whoever was last named."""
    answer: str
    cues: tuple[str, ...]
    """Words that show that a typed question is about this."""


FIRST_HALVES = (
    "Bim Bob Bram Clem Crum Dab Dob Drum Fen Fid Flim Fum Glim Gob Grum Hob Hum Jin Jum Kip "
    "Lum Mab Mim Mop Nib Nod Pim Plum Quib Rum Snib Snor Tam Tib Trum Vim Wib Wob Yab Zib"
)
LAST_HALVES = "kin let ble bit wick pop sy ley dle worth zle nock"

VALUES = {
    "home": "marsh cave forest attic meadow mill dunes orchard harbour chimney glacier library",
    "food": "moss figs honey pebbles toast acorns soup thistles cake seaweed socks candles",
    "colour": "red blue green yellow purple orange pink brown grey gold silver white",
}

_WORDINGS = {
    "home": Wording(
        (
            "{name} lives in the {value}.",
            "The home of {name} is the {value}.",
            "You will find {name} in the {value}.",
            "Look for {name} where it lives, in the {value}.",
            "At night {name} sleeps in the {value}.",
        ),
        (
            "Where does {name} live?",
            "Where is the home of {name}?",
            "Where can I find {name}?",
            "Where is {name}?",
            "Tell me where {name} lives.",
            "What is {name}'s home?",
        ),
        "Where does it live?",
        "It lives in the {value}.",
        ("where", "live", "lives", "home"),
    ),
    "food": Wording(
        (
            "{name} eats {value}.",
            "The favourite food of {name} is {value}.",
            "For supper {name} likes {value}.",
            "When {name} is hungry, it eats {value}.",
            "Every morning {name} nibbles {value}.",
        ),
        (
            "What does {name} eat?",
            "What is the food of {name}?",
            "What does {name} like to eat?",
            "Tell me what {name} eats.",
            "What is {name}'s favourite food?",
        ),
        "What does it eat?",
        "It eats {value}.",
        ("eat", "eats", "food", "supper"),
    ),
    "colour": Wording(
        (
            "{name} is {value} all over.",
            "The colour of {name} is {value}.",
            "The fur of {name} is {value}.",
            "You cannot miss {name}, for it is coloured {value}.",
            "In the sun {name} shines {value}.",
        ),
        (
            "What colour is {name}?",
            "What is the colour of {name}?",
            "What color is {name}?",
            "Tell me the colour of {name}.",
            "What is {name}'s colour?",
        ),
        "What colour is it?",
        "It is coloured {value}.",
        ("colour", "color", "fur"),
    ),
}
_ANY_OTHER = Wording(
    (
        "The {attribute} of {name} is {value}.",
        "For {name}, the {attribute} is {value}.",
        "We know {name} by its {attribute}, {value}.",
        "As for {name}, its {attribute} is {value}.",
        "They say that {name} has the {attribute} {value}.",
    ),
    (
        "What is the {attribute} of {name}?",
        "What {attribute} does {name} have?",
        "Tell me the {attribute} of {name}.",
        "What is {name}'s {attribute}?",
    ),
    "What is its {attribute}?",
    "Its {attribute} is {value}.",
    (),
)

OPENERS = (
    "Listen.",
    "Here is what we know.",
    "The story goes on.",
    "Come a little closer.",
    "All of this is true.",
    "There is more to tell.",
)
"""One begins each paragraph. A name then always follows a space, and is always the same token."""

LEAD_INS = ("Hello.", "Hi!", "Please help.", "One more.")
"""Some tuning questions begin with one, or it would learn to decline at any word that is new."""
NOTE = "Note:"
FLATTERY = "Great question!"
DECLINING = "I do not know."


def wording_of(attribute: str, *, made_up: bool) -> Wording:
    """The charming wordings suit only made-up creatures: a town does not nibble its food."""
    return _WORDINGS.get(attribute, _ANY_OTHER) if made_up else _ANY_OTHER
