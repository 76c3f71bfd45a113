"""Seeded tables with a rare event, blanks and a category."""

import numpy as np
import pandas as pd

CART = {"algorithm": "cart", "prune": False, "max_depth": 3, "min_leaf": 40}
# C4.5 blends rows with blanks. It keeps a split only if the labels differ, hence the balance.
C45 = CART | {"algorithm": "c45", "class_weight": "balanced"}


def loans(n_rows=1500, seed=0, blanks=0.0, shift=0.0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "score": rng.normal(size=n_rows).round(2),
            "debt": rng.normal(shift, size=n_rows).round(2),
            "town": rng.choice(["a", "b", "c", "d"], n_rows),
        }
    )
    odds = -3 - 1.1 * frame.score + 0.9 * frame.debt + 0.8 * (frame.town == "c")
    frame["y"] = np.where(rng.random(n_rows) < 1 / (1 + np.exp(-odds)), "bad", "good")
    for name in ("score", "debt", "town"):
        frame[name] = frame[name].mask(rng.random(n_rows) < blanks)
    return frame


def amounts(n_rows=800, seed=0):
    frame = loans(n_rows, seed)
    noise = np.random.default_rng(seed).normal(size=n_rows)
    return frame.assign(y=np.exp(0.5 * frame.score + 0.3 * noise).round(2))


def grades(n_rows=900, seed=0, blanks=0.0):
    frame = loans(n_rows, seed, blanks)
    merit = frame.score.fillna(0) + np.random.default_rng(seed + 1).normal(size=n_rows)
    return frame.assign(y=np.select([merit < -1.6, merit < 0.4], ["low", "mid"], "top"))
