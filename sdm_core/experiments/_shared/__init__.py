"""What several experiments have in common. No module here is a view."""
