"""How much of a tree is chance: fit it again on resamples of its rows."""

from dataclasses import replace
from typing import Any, Unpack

from plaintree.api.fit import prepare
from plaintree.evaluation.resampling import bootstrap_samples
from plaintree.evaluation.stability import Stability
from plaintree.options.keywords import takes_options
from plaintree.options.table import TrainingOptions
from plaintree.options.values import whole
from plaintree.progress import Progress

_RESAMPLES = 50


@takes_options
def stability(
    data: Any,
    target: Any = None,
    resamples: int | None = None,
    **options: Unpack[TrainingOptions],
) -> Stability:
    """How often each column and cut of `fit`'s tree comes back, and how far predictions agree.

    data, target, options: As in `fit`. With `groups`, whole groups are drawn.
    resamples: How many bootstrap samples to fit a tree to. Default: 50.

    >>> result = pt.stability(pt.example("loans"), algorithm="cart", resamples=5)
    >>> result.columns["credit_score"]
    1.0
    """
    from plaintree.learners.dispatch import learn

    count = whole(2).checked("resamples", _RESAMPLES if resamples is None else resamples)
    table, learning = prepare(data, target, **options)
    quiet, others = replace(learning, progress=False), []
    with Progress("Resampling", count, learning.progress) as progress:
        model = learn(table, quiet)
        for sample in bootstrap_samples(table, count, learning.seed):
            others.append(learn(sample, quiet))
            progress.advance(1)
    return Stability(model, others, table, "groups" if "groups" in options else "rows")
