"""Turn a real table into one decision tree that a person can read, check and deploy."""
