"""The presenter's tour, as a follower's screens see it. It works nothing out for itself."""

from collections.abc import Callable

from tinylm_tui.channel.views import PollView
from tinylm_tui.core.errors import UserError
from tinylm_tui.tour.caption import Caption
from tinylm_tui.tour.player import Tour
from tinylm_tui.tour.questions import Question
from tinylm_tui.ui.room.mirror import Mirror


def answers_of(poll: PollView) -> list[str] | None:
    return [answer for answer, count in poll.tally for _ in range(count)] or None


class LedTour(Tour):
    active = True

    def __init__(
        self,
        mirror: Mirror,
        caption: Caption,
        poll: PollView | None,
        vote: Callable[[str], None],
    ) -> None:
        self.session, self._mirror, self._caption = mirror.session, mirror, caption
        self._poll, self._vote = poll, vote
        self._number, self._part = caption.number - 1, 0
        self.answers = {self._number: poll.yours} if poll and poll.yours else {}

    @property
    def question(self) -> Question | None:
        return self._caption.poll.question if self._caption.poll else None

    @property
    def asking(self) -> bool:
        return self._caption.asking

    @property
    def preparing(self) -> bool:
        return self._mirror.showing.preparing

    @property
    def caption(self) -> Caption:
        caption, room = self._caption, self._poll
        if caption.poll is None:
            return caption
        if room is None:
            return caption._replace(poll=caption.poll._replace(is_closed=not caption.asking))
        poll = caption.poll._replace(
            own=room.yours or "",
            is_closed=not room.open,
            answered=room.answered,
            room=answers_of(room),
        )
        return caption._replace(poll=poll)

    def insist_on_open(self) -> None:
        if not self.asking or (self._poll and not self._poll.open):
            raise UserError("The answer has been shown, so this question is closed.")

    def answer(self, typed: str) -> None:
        self.insist_on_open()
        if self.question:
            self._vote(self.question.read(typed))

    def refresh(self) -> None:
        pass
