"""Change a fitted tree by hand, and keep every figure in it true."""
