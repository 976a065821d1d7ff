"""What makes a memory fast: compiled loops, their storage and their threads. Nothing here is public."""
