"""A made-up table with every kind of column, each with some blanks."""

import numpy as np
import pandas as pd


def mixed_table(n_rows, target="label", seed=0):
    """The last column is `label`, of three classes, or `amount`, a number."""
    rng = np.random.default_rng(seed)
    size, colour, days, serial = rng.normal(size=n_rows), *rng.integers(0, 4, (3, n_rows))
    grade, flag = rng.integers(0, 3, n_rows), rng.random(n_rows) < 0.5
    table = pd.DataFrame(
        {
            "size": size.round(2),
            "colour": np.array(["red", "green", "blue", "灰"])[colour],
            "grade": pd.Categorical.from_codes(grade, ["low", "mid", "high"], ordered=True),
            "flag": pd.array(flag),
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(days * 9, "D"),
            "serial": pd.array(serial + 2**60),
        }
    )
    table = table.mask(rng.random(table.shape) < 0.08)
    amount = size + 2 * (colour % 2) + grade / 2 + flag + (days > 1) + 2 * (serial > 1)
    amount += rng.normal(0, 0.3, n_rows)
    labels = np.array(["small", "medium", "large"])[np.digitize(amount, [2.5, 4.5])]
    return table.assign(**{target: labels if target == "label" else amount})
