"""A guest in real Chromium."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

LAPTOP = {"viewport": {"width": 1366, "height": 700}}
PHONE = {"viewport": {"width": 390, "height": 760}, "is_mobile": True, "has_touch": True}
needs_chromium = pytest.mark.skipif(
    not shutil.which("chromium"), reason="The web pages need a browser: put chromium on the PATH."
)
_SCREEN = """() => {
  const { buffer, rows } = window.xterm.terminal;
  return Array.from({ length: rows }, (_, y) => buffer.active.getLine(y).translateToString());
}"""


@contextmanager
def chromium():
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        # Without WebGL, as on a locked-down laptop.
        arguments = ["--disable-gpu", "--disable-3d-apis"]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=arguments)


class Tab:
    """It notes every address that the page asks for, and all that the browser objects to."""

    def __init__(self, context, address):
        self.page, self.asked, self.complaints = context.new_page(), [], []
        self.page.on("request", lambda request: self.asked.append(request.url))
        self.page.on("websocket", lambda socket: self.asked.append(socket.url))
        self.page.on("pageerror", lambda error: self.complaints.append(str(error)))
        self.page.on("console", self._logged)
        self.page.goto(address)

    def _logged(self, message):
        if message.type == "error" and "WebSocket connection" not in message.text:
            self.complaints.append(message.text)

    def sees(self, text):
        expect(self.page.get_by_text(text).filter(visible=True).first).to_be_visible()

    def press(self, button, **how):
        self.page.get_by_role("button", name=button, **how).click()

    def give_code(self, code):
        self.page.fill("#code", code)
        self.press("Join", exact=True)

    def download(self, button):
        with self.page.expect_download() as download:
            self.press(button)
        return download.value

    def rows(self):
        """Of the terminal, which is drawn on a canvas."""
        self.page.wait_for_selector("#laptop .xterm", state="attached")
        self.page.evaluate("async () => { window.xterm = await import('./terminal.js') }")
        return self.page.evaluate(_SCREEN)

    def wait_for(self, wanted):
        for _ in range(1200):
            text = "\n".join(self.rows())
            if wanted(text) if callable(wanted) else wanted in text:
                return text
            self.page.wait_for_timeout(25)
        raise AssertionError(f"never saw {wanted!r} in:\n{text}")

    def click_on(self, text):
        rows, box = self.rows(), self.page.locator(".xterm-screen").bounding_box()
        y = next(y for y, row in enumerate(rows) if text in row)
        across, down = (rows[y].index(text) + 0.5) / len(rows[y]), (y + 0.5) / len(rows)
        self.page.mouse.click(box["x"] + across * box["width"], box["y"] + down * box["height"])
