"""Files that people bring, and files that they take away."""
