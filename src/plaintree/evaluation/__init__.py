"""Cross-validation, metrics and their results."""
