"""Conditions, rules, paths, worked steps and what a tree found."""
