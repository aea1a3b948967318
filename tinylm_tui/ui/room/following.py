"""A guest's app, as it follows the presenter, wanders off and comes back."""

from __future__ import annotations

from tinylm_tui.channel.messages import Vote
from tinylm_tui.channel.showing import Showing
from tinylm_tui.channel.views import SeatView
from tinylm_tui.core.errors import UserError
from tinylm_tui.tour.player import Tour
from tinylm_tui.ui.dialogs.prompt import Prompt
from tinylm_tui.ui.host import Role
from tinylm_tui.ui.room.led_tour import LedTour
from tinylm_tui.ui.room.mirror import Mirror
from tinylm_tui.ui.room.watching import WatchingApp


class FollowingApp(WatchingApp):
    """A follower can use the screen that they are shown, and comes along when the presenter moves.

    Typing there, or going to another screen, is wandering off. Their own screens stay as they were.
    """

    seat: SeatView
    following = True
    _naming: Prompt | None = None
    """The room's request for a nickname, which opens by itself."""
    _latest: Showing | None = None
    _shown: Showing | None = None
    _under_dialog: tuple[object] | None = None
    _typed_in: Mirror | None = None
    """A screen of the presenter's that they had typed in, until they go back to it."""

    @property
    def role(self) -> Role:
        return "led" if self.mirror else "alone"

    @property
    def touring(self) -> Tour | None:
        if not (self.mirror and (caption := self.mirror.showing.caption)):
            return super().touring
        key, poll = self.mirror.showing.poll_key, self.seat.poll
        poll = poll if poll and poll.key == key else None  # the two arrive separately
        return LedTour(self.mirror, caption, poll, lambda answer: self.send(Vote(key, answer)))

    @property
    def is_busy_with_own(self) -> bool:
        """Whether they have begun something that a presenter's arrival should not hide."""
        in_own_dialog = self.in_dialog and self.screen is not self._naming
        return bool(self.own.workspace.trainer.running or self.lesson.box or in_own_dialog)

    @property
    def overlay_can_close(self) -> bool:
        """The presenter moves on from a leaderboard, but does not cut a game short."""
        turn = self.seat.game
        return self.overlay is not None and not (turn and turn.open and not turn.finished)

    def offered(self, showing: Showing | None) -> None:
        """What the presenter shows, or None when there is no presenter."""
        if showing and not self._latest and not self.mirror and self.is_busy_with_own:
            self.following = False
        if showing is None and self._latest:
            if self.following:
                self.leave_mirror()
            self.following = self.mirror is None
            self.announce("The presenter has left. The room is still open.")
        self._latest = showing

    def _has_typed(self, mirror: Mirror) -> bool:
        """In the screen's own box, or in a dialog that has then changed the screen."""
        before, settings = self._under_dialog, mirror.session.settings.get(self.session.screen)
        self._under_dialog = (settings,) if self.in_dialog else None
        return bool(self.lesson.box or (before and before != (settings,) and mirror.is_changed))

    def catch_up(self) -> None:
        if self.mirror and self._showing is self.session and self._has_typed(self.mirror):
            self.following = False
        if self.following and self._latest and self._latest is not self._shown:
            self._follow(self._latest)
            self.redraw_backdrop()
        super().catch_up()

    def _follow(self, showing: Showing) -> None:
        if self._shown and self._shown.place != showing.place and self.overlay_can_close:
            self.close_dialogs()
        self._shown = showing
        self.start_watching()
        if self.mirror is None:
            self.mirror = Mirror(self.own.workspace, showing)
        elif self.mirror.is_changed and showing.place == self.mirror.showing.place:
            self.mirror.keep_up(showing)
        else:
            self.mirror.reset(showing)

    def leave_tour(self) -> None:
        if self.mirror:
            self.following = not (self._latest or self.seat.presenting)
        super().leave_tour()

    def rejoin(self) -> None:
        if self.mirror and not self.following and self.mirror.is_changed:
            if self._typed_in:
                self._typed_in.close()
            self._typed_in, self.mirror = self.mirror, None
        self.lesson.close_box()
        self.leave_mirror()
        self.following, self._shown = True, None

    def action_follow(self) -> None:
        if not self.seat.presenting:
            raise UserError("Nobody is presenting just now.")
        self.close_dialogs()
        if not (self.following and self.mirror) or self.mirror.is_changed:
            return self.rejoin()
        self.leave_mirror()
        self.mirror, self._typed_in, self.following = self._typed_in, None, False
        return None

    def _insist_on_own_tour(self) -> None:
        if self.mirror:
            raise UserError("The presenter moves the tour on. F4 goes to your own screens.")

    def action_tour_forward(self) -> None:
        self._insist_on_own_tour()
        super().action_tour_forward()

    def action_tour_back(self) -> None:
        self._insist_on_own_tour()
        super().action_tour_back()

    def action_escape(self) -> None:
        """A stray Esc must not lose someone the presenter."""
        if not self.mirror:
            super().action_escape()
