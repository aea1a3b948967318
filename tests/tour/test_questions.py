import pytest

from tests.tour.test_tour import STEP, tour_file
from tests.ui.harness import prose, read_tour, visit
from tinylm_tui.core.errors import UserError
from tinylm_tui.tour.questions import Question


@pytest.mark.parametrize(
    ("typed", "read"),
    [("7", "7"), (" 7.0 ", "7"), ("85 %", "85"), ("1,200", "1,200"), (".5", "0.5"), ("-0", "0")],
)
def test_equal_numbers_are_one_answer(typed, read):
    assert Question("number").read(typed) == read


@pytest.mark.parametrize("typed", ["", "seven", "0,5", "1e999", "nan", "9" * 17, "٣"])
def test_what_is_no_number_is_refused(typed):
    with pytest.raises(UserError):
        Question("number").read(typed)


def test_answers_are_marked_and_tallied():
    number = Question("number", within=0.1)
    assert [number.is_right(n, "2.1 nats") for n in ("2", "2.2", "2.21")] == [True, True, False]
    assert number.tally(["10", "9", "10"]) == [("9", 1), ("10", 2)]
    assert Question().is_right(Question().read(" TH "), '"th"')
    assert Question().is_right(Question().read("."), "•")
    choice = Question("choice", ("Yes", "No"))
    assert choice.tally([choice.read("no")]) == [("Yes", 0), ("No", 1)]


async def test_a_prediction_is_marked_against_the_data_and_then_closed():
    async with visit("xy\nxy\nxz", tour=read_tour("")) as app:
        assert "! answer: with a few letters" in await app.press("ctrl+g", *"counting p", "enter")
        assert "You say z." in await app.press("!", "z", "enter")
        assert "✗ You said z. The answer: ." in await app.press("]")
        assert "this question is closed" in await app.press("[", "!")
        await app.press("ctrl+g", *"turning it cold", "enter", "!", *"one", "enter")
        assert "Answer with a number" in app.look()
        assert "✓ You said 1. The answer: 1" in await app.press("ctrl+u", "1", "enter", "]")


async def test_a_choice_is_taken_by_its_number_and_a_room_is_tallied():
    async with visit(tour=read_tour("")) as app:
        await app.press("ctrl+g", *"instead of", "enter", "!", "3")
        tour = app.app.tour
        tour.room_answered, tour.room_answers = 3, ["an even grid", *["the counts' grid"] * 2]
        screen = await app.press("]")
        assert "✓ You said the counts' grid" in screen
        assert prose(screen).count("✓ the counts' grid") == 1
        assert "The room says" not in await app.press("]")


async def test_the_tour_key_offers_the_tours_and_a_clicker_gets_through():
    async with visit() as app:
        assert "twelve main steps" in await app.press("pagedown")
        assert "Tour 1/30" in await app.press("pagedown")
        await app.press("]", "ctrl+g", *"another", "enter")
        assert "Tour 1/12" in await app.press("2")
        assert "Tour 2/30" in await app.press("ctrl+g", *"another", "enter", "1")


@pytest.mark.parametrize(
    ("predict", "message"),
    [
        ('answer = "numbre"', 'Did you mean "number"'),
        ('answer = ["a", "A"]', "different texts"),
        ("answer = [1, 2]", "texts in quotes"),
        ('answer = ["a", "b"], truth = "c"', "Choose one of: a, b"),
        ('truth = "$copied"', "only on the words"),
        ("within = 2", 'needs answer = "number"'),
    ],
)
def test_a_mistake_in_a_question_is_reported(tmp_path, predict, message):
    step = STEP.format(screen="counts", say="Hi") + f'predict = {{ ask = "Eh?", {predict} }}'
    with pytest.raises(UserError, match=message):
        read_tour(tour_file(tmp_path, step))
