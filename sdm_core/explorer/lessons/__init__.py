"""Lessons: what they are made of, the built-in ones, their files, and what students answer."""
