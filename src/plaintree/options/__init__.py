"""Every option, declared once: `table` lists them, `values` checks them, `keywords` offers them."""

from plaintree.options.table import Options, Pruner

__all__ = ["Options", "Pruner"]
