"""Hand a table in memory to the learner that the options name."""

from plaintree.learn.pipeline import learn, learn_folds, learn_sizes, root_gains

__all__ = ["learn", "learn_folds", "learn_sizes", "root_gains"]
