"""The way in by browser: the app in a terminal on a laptop, and a simple page on a phone."""
