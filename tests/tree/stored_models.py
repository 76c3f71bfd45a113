"""The models in `stored/`, and the questions put to them.

Release 0.1.0 (commit a663c0e) wrote that folder by running this file inside it. Never write it
again with later code: its point is to be old.
"""

import csv
import json
import pickle
import random
import warnings
from pathlib import Path

import joblib
import pandas as pd

import plaintree as pt

SIZES = ["small", "medium", "large"]
COMMON = {"ordered": {"size": SIZES}, "missing": ["n.k."], "ignore": ["amount"]}
COSTS = {("bad", "good"): 4, ("good", "bad"): 1}
NAMES = ["flag", "member", "day", "moment", "serial", "size", "colour", "price", "rate"]
FITS = {
    "id3": {"algorithm": "id3", "max_depth": 2},
    "c45": {"algorithm": "c45", "prune": False},
    "cart": {"algorithm": "cart", "prune": False, "max_depth": 4, "surrogates": 3},
    "auto": {},
    "costs": {"algorithm": "cart", "costs": COSTS, "max_depth": 3},
    "weights": {"weights": "amount", "ignore": [], "class_weight": "balanced", "max_leaves": 6},
    "regression": {"target": "amount", "ignore": ["outcome"], "algorithm": "cart", "max_depth": 3},
    "auto-regression": {"target": "amount", "ignore": ["outcome"]},
    "one-leaf": {"max_leaves": 1},
    "truth-target": {"target": "member", "algorithm": "c45"},
    "number-target": {"target": "flag", "task": "classification", "algorithm": "c45"},
} | {
    f"only-{name}": {
        "algorithm": "cart",
        "prune": False,
        "max_depth": 2,
        "ignore": ["amount", *(other for other in NAMES if other != name)],
    }
    for name in NAMES
}


def write_table(path, n_rows, seed, colours):
    draw = random.Random(seed)
    with Path(path).open("w", newline="", encoding="utf-8") as stream:
        writer = csv.writer(stream, delimiter=";", lineterminator="\n")
        writer.writerow([*NAMES, "amount", "outcome"])
        for _ in range(n_rows):
            risk = draw.random()
            p = [min(max(draw.gauss(risk, 0.2), 0), 0.999) for _ in NAMES]
            cells = [
                int(p[0] > 0.5),
                "TRUE" if p[1] > 0.5 else "FALSE",
                f"{draw.randint(1, 28 if seed == 1 else 12):02}/{1 + int(p[2] * 12):02}/2024",
                f"2024-03-01T{int(p[3] * 24):02}:{draw.randrange(60):02}:00",
                2**60 + int(p[4] * 40),
                SIZES[int(p[5] * 3)],
                colours[int(p[6] * len(colours))],
                f"{p[7] * 90:.2f} €".replace(".", ","),
                f"{p[8] * 100:.0f}%",
            ]
            cells = [draw.choice(["", "n.k."]) if draw.random() < 0.08 else c for c in cells]
            writer.writerow([*cells, 1 + int(risk * 50), "bad" if risk > 0.6 else "good"])


def answers(tree, folder):
    """What a tree says of the new rows, as JSON values."""
    rows = folder / "new.csv"
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", pt.PlaintreeWarning)  # One colour is new.
        return {
            "facts": [tree.algorithm, tree.target, tree.columns, tree.classes, tree.notes],
            "predict": tree.predict(rows).tolist(),
            "apply": tree.apply(rows).tolist(),
            "proba": tree.predict_proba(rows).round(12).tolist() if tree.classes else None,
        }


def estimator_table():
    draw = random.Random(3)
    frame = pd.DataFrame(
        {
            "x": [draw.choice([None, *range(20)]) for _ in range(60)],
            "kind": [draw.choice("abc") for _ in range(60)],
            "member": [draw.random() < 0.5 for _ in range(60)],
        }
    )
    return frame, frame["x"].fillna(5) + 8 * (frame["kind"] == "b") + 6 * frame["member"]


def estimator_answers(estimator):
    frame = estimator_table()[0]
    rows = frame if hasattr(estimator, "feature_names_in_") else frame[["x"]].to_numpy()
    methods = [name for name in ("predict", "predict_proba", "apply") if hasattr(estimator, name)]
    return {name: getattr(estimator, name)(rows).tolist() for name in methods}


def main():
    write_table("training.csv", 90, 1, ["red", "grün", "blue"])
    write_table("new.csv", 20, 2, ["red", "grün", "pink", "blue"])
    common = {"target": "outcome", **COMMON}
    trees = {name: pt.fit("training.csv", **common | options) for name, options in FITS.items()}
    frame, y = estimator_table()
    grades = pd.cut(y, [-1, 10, 20, 99], labels=["low", "mid", "high"])
    estimators = {
        "classifier": pt.TreeClassifier(algorithm="c45", min_leaf=3).fit(frame, grades),
        "bare-classifier": pt.TreeClassifier().fit(frame[["x"]].to_numpy(), (y > 15).to_numpy()),
        "regressor": pt.TreeRegressor(max_depth=3).fit(frame, y),
    }
    said = {name: answers(tree, Path()) for name, tree in trees.items()}
    said |= {name: estimator_answers(each) for name, each in estimators.items()}
    lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(each)}" for name, each in said.items())
    Path("answers.json").write_text(f"{{\n{lines}\n}}\n")
    for name, tree in trees.items():
        tree.save(f"{name}.json")
    everything = trees | estimators | {"unfitted": pt.TreeRegressor(max_depth=2)}
    Path("models.pickle").write_bytes(pickle.dumps(everything))
    joblib.dump(everything, "models.joblib", compress=3)


if __name__ == "__main__":
    main()
