"""Loops over unweighted arrays, run as Python on tiny tables and compiled on the rest."""
