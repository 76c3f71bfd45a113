"""A tree's pictures and its report."""

from plaintree.tree.model import Model


class Showing:
    _model: Model
