"""What Chat is set to."""

from dataclasses import dataclass

from tinylm_tui.core.data.facts import Facts
from tinylm_tui.core.snapshot import STAGES
from tinylm_tui.lessons.chat.picks import PAIRS, PLAIN, PLEASING, SKIPPED
from tinylm_tui.lessons.chat.understanding import Reader
from tinylm_tui.lessons.chat.world import Query, World
from tinylm_tui.settings import PRETRAINED, choice, keys_only, number, pattern

MOST_QUESTIONS = 12
LONGEST_NOTES = 4000


@dataclass(frozen=True)
class ChatSettings:
    model: str | None = choice(None, PRETRAINED)
    """None is the small GPT, at each of its stages."""
    stage: str = choice("tune", *STAGES)
    stages: int = number(len(STAGES), 0, len(STAGES))
    """How many are shown. A tour hides the later ones, so that they can be predicted."""
    pane: str = choice("marks", "marks", "tokens", "example", "pick")
    question: int = number(0, 0, 10**6)
    """Which of the world's opens the conversation..."""
    suggested: bool = True
    """...if one does."""
    follow_up: bool = False
    """Whether the next question is about "it"."""
    asked: str = ""
    """Any further questions, one to a line."""
    system: str = ""
    notes: str = ""
    looked_up: bool = False
    """Whether the notes also have a sentence that answers the first question."""
    picks: str = pattern(
        "",
        f"[{PLAIN}{PLEASING}{SKIPPED}]{{0,{PAIRS}}}",
        f'up to {PAIRS} of a, b and -, as in "bb-a"',
    )
    skew: float = number(0.0, 0, 1)
    temperature: float = number(0.0, 0, 1000)
    page: int = number(0, 0, 10**6)
    side: int = keys_only(-1)
    """Which of two pretrained models is chosen."""
    facts: Facts | None = keys_only(None)
    """Once they have been changed."""

    def suggestions(self, world: World) -> list[Query]:
        """In a skewed world, those where the skew shows."""
        return (self.skew and world.untold) or world.suggestions

    def questions(self, reader: Reader) -> list[str]:
        world = reader.world
        first = (pool := self.suggestions(world))[self.question % len(pool)]
        questions = [first.text] if self.suggested else []
        if self.follow_up:
            about = [query.attribute for query in world.queries([first.name])]
            other = next((each for each in about if each != first.attribute), about[0])
            questions.append(world.wording(other).follow_up.format(attribute=other))
        questions += filter(str.strip, self.asked.split("\n"))
        return questions or [first.text]

    def all_notes(self, reader: Reader) -> str:
        first: Query | None = reader.read(self.questions(reader)[:1])[0].query
        found = reader.looked_up(first) if self.looked_up and first else ""
        return "\n".join(filter(None, (self.notes.strip(), found)))
