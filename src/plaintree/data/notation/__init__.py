"""How people write numbers, dates, times and words. Files, frames and dicts are all read by it."""
