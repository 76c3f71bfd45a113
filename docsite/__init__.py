"""What the site generator needs to write the reference from the source. See `zensical.toml`."""
