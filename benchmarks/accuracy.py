"""Score the default learner on the shared corpus folds, beside the peers' recorded scores.

PLAINTREE_SHARED=FOLDER python -m benchmarks.accuracy [--picture docs/images/accuracy.svg]
"""

import argparse
import sys

import numpy as np
import pandas as pd

import plaintree as pt
from benchmarks.measure import header, row
from tests import corpus

SEEDS = range(3)
PEERS = {
    "c50": "C5.0",
    "j48": "J48",
    "rpart": "rpart",
    "sklearn-ccp": "scikit-learn, tuned",
    "ydf": "YDF",
}
SIMPLICITIES = (0, 0.008, 0.02, 0.04, 0.08)
SCORES = ["accuracy", "log_loss", "leaves"]


def fold_means(name, **options):
    """Means over the folds, as the peers' scores are."""
    data, folds, scores = corpus.load(name), corpus.folds(name), []
    for fold in np.unique(folds):
        tree = pt.fit(data[folds != fold], task=corpus.INDEX[name]["task"], **options)
        test = data[folds == fold]
        truth, predicted = test.iloc[:, -1], tree.predict(test)
        if tree.classes:
            given = tree.predict_proba(test)[np.arange(len(test)), truth.cat.codes]
            log_loss = -np.log(given.clip(1e-15)).mean()
            scores.append(((predicted == truth.to_numpy()).mean(), log_loss, tree.n_leaves))
        else:
            scores.append((np.sqrt(((predicted - truth) ** 2).mean()), np.nan, tree.n_leaves))
    return np.mean(scores, axis=0)


def scored(names, seeds=SEEDS, **options):
    means = [np.mean([fold_means(n, seed=s, **options) for s in seeds], axis=0) for n in names]
    return pd.DataFrame(means, index=names, columns=SCORES)


def overall(scores):
    return (
        scores["accuracy"].mean(),
        scores["log_loss"].mean(),
        np.exp(np.log(scores["leaves"]).mean()),
    )


def draw(path, peers):
    import matplotlib.pyplot as plt

    points = [overall(scored(corpus.CLASSIFICATION, simplicity=each)) for each in SIMPLICITIES]
    accuracies, _, leaves = zip(*points, strict=True)
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "plaintree"})
    figure, axes = plt.subplots(figsize=(7.5, 4.2), layout="constrained")
    axes.plot(leaves, accuracies, "o-", color="#0072b2", label="plaintree, by simplicity")
    for simplicity, *point in zip(SIMPLICITIES, leaves, accuracies, strict=True):
        label = "default" if simplicity == 0.008 else f"{simplicity:g}"
        axes.annotate(
            label, point, (-4, 7), textcoords="offset points", color="#0072b2", ha="right"
        )
    for name, scores in peers.items():
        accuracy, _, size = overall(scores)
        axes.plot(size, accuracy, "s", color="#666666")
        axes.annotate(name, (size, accuracy), (7, -4), textcoords="offset points")
    ticks = [5, 10, 20, 40]
    axes.set(xscale="log", xlim=(4, 45), xlabel="Leaves (geometric mean)", ylabel="Mean accuracy")
    axes.set_xticks(ticks, map(str, ticks))
    axes.minorticks_off()
    axes.margins(y=0.12)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="lower right")
    figure.savefig(path, metadata={"Date": None})


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--picture", help="also draw accuracy against leaves, to this file")
    arguments = parser.parse_args()
    if corpus.SHARED is None:
        sys.exit("Set PLAINTREE_SHARED to the folder that holds the corpus.")
    recorded = pd.read_csv(corpus.SHARED / "corpus/peers.csv").set_index(["peer", "dataset"])
    peers = {name: recorded.loc[key] for key, name in PEERS.items()}
    everyone = {"plaintree": scored(corpus.CLASSIFICATION)} | peers
    header("Overall", "Learner", "Mean accuracy", "Mean log loss", "Leaves, geometric mean")
    for name, scores in everyone.items():
        row(name, *map(format, overall(scores), (".4f", ".3f", ".1f")))
    header("Accuracy (leaves) on each set", "Set", *everyone)
    for name in corpus.CLASSIFICATION:
        own = (each.loc[name] for each in everyone.values())
        row(name, *(f"{each.accuracy:.3f} ({each.leaves:.0f})" for each in own))
    header("Regression: RMSE (leaves)", "Set", "plaintree", "rpart")
    rpart = pd.read_csv(corpus.SHARED / "corpus/peers-regression.csv").set_index("dataset")
    for name, (rmse, _, leaves) in scored(corpus.REGRESSION).iterrows():
        row(
            name, f"{rmse:.2f} ({leaves:.0f})", f"{rpart.rmse[name]:.2f} ({rpart.leaves[name]:.0f})"
        )
    if arguments.picture:
        draw(arguments.picture, peers)


if __name__ == "__main__":
    main()
