"""From a text finisher to an assistant, in a made-up world where every answer can be marked."""
