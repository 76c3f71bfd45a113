"""SQL, Python and diagram sources."""
