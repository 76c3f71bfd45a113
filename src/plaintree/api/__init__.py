"""What users call: the functions, and the tree with its convenience methods."""
