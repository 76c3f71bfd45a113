"""From files and frames to a schema and an encoded table."""
