"""Loops over plain arrays, compiled when the package is built. `layout` has their glossary."""
