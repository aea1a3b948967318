"""The app. Screens turn the workspace into rows of cells, and Textual puts them on show."""
