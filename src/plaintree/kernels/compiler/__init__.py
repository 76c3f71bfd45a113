"""Compile the kernels ahead of time. Only this package imports Numba."""
