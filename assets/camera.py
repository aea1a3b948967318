"""A terminal's screen as a picture. Needs the DejaVu fonts."""

from functools import cache

from PIL import Image, ImageDraw, ImageFont

from tinylm_tui import display

# The 16 colours, by pyte's names, much as xterm shows them.
_NAMES = ["black", "red", "green", "brown", "blue", "magenta", "cyan", "white"]
_USUAL = ["000000", "cd0000", "00cd00", "cdcd00", "0000ee", "cd00cd", "00cdcd", "e5e5e5"]
_BRIGHT = ["7f7f7f", "ff0000", "00ff00", "ffff00", "5c5cff", "ff00ff", "00ffff", "ffffff"]
_COLOURS = dict(zip(_NAMES, _USUAL, strict=True))
_COLOURS |= {f"bright{name}": value for name, value in zip(_NAMES, _BRIGHT, strict=True)}
# Terminals draw these themselves, so that they join up: (left, top, right, bottom) of a cell.
_BLOCKS = {glyph: (0, 0, (8 - i) / 8, 1) for i, glyph in enumerate("█▉▊▋▌▍▎▏")}
_BLOCKS |= {"▀": (0, 0, 1, 0.5), "▇": (0, 1 / 8, 1, 1)}
_BRAILLE_DOTS = [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3)]


@cache
def _font(bold, size):
    return ImageFont.truetype(f"DejaVuSansMono{'-Bold' * bold}.ttf", size)


@cache
def _cell(char, width):
    height = 2 * width
    ink = "#" + _COLOURS.get(char.fg, char.fg.replace("default", "e5e5e5"))
    paper = "#" + _COLOURS.get(char.bg, char.bg.replace("default", "000000"))
    if char.reverse:
        ink, paper = paper, ink
    image = Image.new("RGB", (width * max(1, display.width(char.data)), height), paper)
    draw = ImageDraw.Draw(image)
    if char.data in _BLOCKS:
        left, top, right, bottom = _BLOCKS[char.data]
        draw.rectangle(
            (left, top * height, max(0, round(right * width) - 1), bottom * height - 1), ink
        )
    elif "\u2800" <= char.data <= "\u28ff":
        for bit, (x, y) in enumerate(_BRAILLE_DOTS):
            if ord(char.data) >> bit & 1:
                draw.circle(((x + 0.45) * width / 2, (y + 0.45) * height / 4), width / 7, ink)
    else:
        font = _font(char.bold, width / 0.602)
        draw.text((0, round(height * 0.77)), char.data, ink, font, anchor="ls")
    if char.underscore:
        draw.line((0, height - 2, image.width, height - 2), ink)
    return image


def photograph(terminal, cell_width=10):
    assert terminal.text.strip()
    screen = terminal.screen
    image = Image.new("RGB", (screen.columns * cell_width, screen.lines * 2 * cell_width))
    for y in range(screen.lines):
        for x in range(screen.columns):
            if (char := screen.buffer[y][x]).data:
                image.paste(_cell(char, cell_width), (x * cell_width, y * 2 * cell_width))
    return image
