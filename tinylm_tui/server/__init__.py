"""One SSH server that gives each guest a private app."""
