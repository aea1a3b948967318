"""Beat the model: both sides guess each letter of a hidden name until they are right."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from tinylm_tui.core.dice import mulberry32, sample_seeds
from tinylm_tui.core.model import LanguageModel, Odds
from tinylm_tui.core.names import Names
from tinylm_tui.core.sampling import Sampler
from tinylm_tui.core.tokenizers.letters import Letters


@dataclass
class Game:
    answer: list[int]
    """The name's letters, and then its end."""
    odds: list[Odds]
    """What the model expects at each of them."""
    wrong: list[int] = field(default_factory=list)
    """The player's misses at the present letter."""
    player: list[int] = field(default_factory=list)
    model: list[int] = field(default_factory=list)
    """How many guesses each side took for each letter uncovered so far."""

    @classmethod
    def about(cls, name: str, model: LanguageModel) -> "Game":
        letters, sampler = model.tokenizer.encode(name), Sampler(model)
        contexts = [sampler.context_after(letters[:known]) for known in range(len(letters) + 1)]
        return cls([*letters, Letters.boundary], sampler.odds(contexts))

    def after(self, guesses: Iterable[int | None], vocabulary_size: int) -> "Game":
        """The same game, played from its start. A guess of None gives up on a letter."""
        game = Game(self.answer, self.odds)
        for token in guesses:
            game.give_up(vocabulary_size) if token is None else game.guess(token)
        return game

    @property
    def over(self) -> bool:
        return len(self.player) == len(self.answer)

    def guess(self, token: int) -> None:
        """Repeating a miss costs nothing."""
        if token == self.answer[len(self.player)]:
            self._uncover(len(self.wrong) + 1)
        elif token not in self.wrong:
            self.wrong.append(token)

    def meant(self, tokens: list[int]) -> int:
        """Of the tokens that one key stands for, the right one if it is among them."""
        answer = self.answer[len(self.player)]
        return answer if answer in tokens else tokens[0]

    def give_up(self, vocabulary_size: int) -> None:
        """Uncover this letter, at the price of guessing the whole alphabet."""
        self._uncover(vocabulary_size)

    def _uncover(self, guesses: int) -> None:
        place = len(self.player)
        order = self.odds[place].tokens.tolist()  # the model guesses its favourites first
        self.model.append([*order, self.answer[place]].index(self.answer[place]) + 1)
        self.player.append(guesses)
        self.wrong = []


def hidden_item(names: Names, seed: int, round_number: int) -> str:
    pool = names.split.held_out or names
    return pool[int(mulberry32(sample_seeds(seed, round_number, 1), 1)[0, 0] * len(pool))]


def guessable(letters: Letters, character: str) -> list[int]:
    """The tokens that a key stands for. The dot is both the end and a real dot."""
    letter = letters.respell(character, finished=False)
    real = [letters.ids[letter]] if letter and letter in letters.ids else []
    return [letters.boundary, *real] if letter == "." else real
