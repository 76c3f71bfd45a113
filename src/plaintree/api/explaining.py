"""The methods of a tree that say why it answered, and what it found."""

from plaintree.tree.model import Model


class Explaining:
    _model: Model
