"""Small built-in data: Kanerva's example, segment letters, mammals and pictures."""
