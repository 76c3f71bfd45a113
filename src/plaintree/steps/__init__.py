"""Worked steps: `lesson` words them as blocks, and `text`, `markdown` and `page` set those."""
