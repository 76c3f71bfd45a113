"""The worked steps, and the marking of a tree: their numbers, their wording and their writers."""
