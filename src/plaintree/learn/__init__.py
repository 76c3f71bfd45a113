"""The pipeline (grow, prune, size), its backend in memory, the pruners and the folds."""
