"""Kanerva's Sparse Distributed Memory."""
