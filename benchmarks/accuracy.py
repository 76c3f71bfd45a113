"""Score the default learner on the shared corpora's folds, beside the peers' recorded scores.

PLAINTREE_SHARED=FOLDER python -m benchmarks.accuracy [SECTION ...] [--picture FILE]
"""

import argparse
import sys
import warnings
from functools import cache, partial

import numpy as np
import pandas as pd
from sklearn.metrics import r2_score, roc_auc_score

import plaintree as pt
from benchmarks import optimal, tables
from benchmarks.measure import THREADS, duration, header, measure, row
from tests import corpus

SEEDS = (0, 1, 2)
PEERS = {
    "c50": "C5.0",
    "j48": "J48",
    "rpart": "rpart",
    "ctree": "ctree",
    "sklearn-ccp": "scikit-learn, tuned",
    "ydf": "YDF",
    "plaintree": "plaintree 0.1.0",
}
RARE_EVENTS = ["wilt", "mlc-churn", "stackoverflow", "hmda", "healthinsurance"]
SIMPLICITIES = (0, None, 0.05)


def sets_of(folder, task):
    return [name for name, entry in corpus.INDEXES[folder].items() if entry["task"] == task]


def scores_of(tree, test):
    """AUC is each class against the rest, averaged over those that the rows have."""
    truth, predicted = test.iloc[:, -1], tree.predict(test)
    if not tree.classes:
        return {"r2": r2_score(truth, predicted), "leaves": tree.n_leaves}
    codes, probabilities = truth.cat.codes.to_numpy(), tree.predict_proba(test)
    aucs = [roc_auc_score(codes == each, probabilities[:, each]) for each in np.unique(codes)]
    return {
        "accuracy": (predicted == truth.to_numpy()).mean(),
        "auc": np.mean(aucs),
        "log_loss": -np.log(probabilities[np.arange(len(test)), codes].clip(1e-15)).mean(),
        "leaves": tree.n_leaves,
    }


@cache
def scored(folder, task="classification", seeds=SEEDS, **options):
    """A row for each set: means over the folds, as the peers' scores are, and over the seeds."""
    means = {}
    for name in sets_of(folder, task):
        data, folds = corpus.load(name), corpus.folds(name)
        fit = partial(pt.fit, task=task, threads=1, **options)
        scores = [
            scores_of(fit(data[folds != fold], seed=seed), data[folds == fold])
            for fold in np.unique(folds)
            for seed in seeds
        ]
        means[name] = pd.DataFrame(scores).mean()
    return pd.DataFrame(means).T


def recorded(folder, file="peers.csv"):
    scores = pd.read_csv(corpus.SHARED / folder / file).set_index(["peer", "dataset"])
    return {name: scores.loc[key] for key, name in PEERS.items() if key in scores.index}


def geometric_mean(values):
    return np.exp(np.log(values).mean())


def classification(folder):
    ours = scored(folder)
    everyone = {"plaintree": ours} | recorded(folder)
    columns = "Accuracy", "Behind plaintree by", "AUC", "Rare-event AUC", "Log loss", "Leaves"
    header(f"{folder}: means, with a standard error over the sets", "Learner", *columns)
    for name, scores in everyone.items():
        gap, auc = ours.accuracy - scores.accuracy, scores.get("auc", pd.Series())
        row(
            name,
            f"{scores.accuracy.mean():.4f}",
            "" if scores is ours else f"{gap.mean():.4f} ± {gap.sem():.4f}",
            *(f"{each.mean():.4f}" if len(each) else "" for each in (auc, auc.filter(RARE_EVENTS))),
            f"{scores.log_loss.mean():.3f}",
            f"{geometric_mean(scores.leaves):.1f}",
        )
    header(f"{folder}: accuracy (leaves) on each set", "Set", *everyone)
    for name in ours.index:
        own = (each.loc[name] for each in everyone.values())
        row(name, *(f"{each.accuracy:.3f} ({each.leaves:.0f})" for each in own))


def regression():
    for folder in corpus.INDEXES:
        ours = scored(folder, "regression")
        everyone = {"plaintree": ours} | recorded(folder, "peers-regression.csv")
        header(f"{folder}: R² (leaves)", "Set", *everyone)
        for name in ours.index:
            own = (each.loc[name] for each in everyone.values())
            row(name, *(f"{each.r2:.3f} ({each.leaves:.0f})" for each in own))
        means = ((each.r2.mean(), geometric_mean(each.leaves)) for each in everyone.values())
        row("Mean", *(f"{r2:.3f} ({leaves:.1f})" for r2, leaves in means))


def speed():
    names = sets_of("corpus2", "classification")
    header("The default fit", "Table", "Time", "With search=False")
    fits = [partial(pt.fit, threads=THREADS, search=each) for each in (True, False)]
    frames = [corpus.load(name) for name in names]
    times = ([measure(partial(fit, frame)).seconds for frame in frames] for fit in fits)
    row("corpus2, geometric mean", *(duration(geometric_mean(each)) for each in times))
    for name, table in {
        "1,000 x 20 numeric": partial(tables.numeric, 1000),
        "1M x 20 categorical": partial(tables.categorical, 1_000_000),
        "1M x 20 numeric": partial(tables.numeric, 1_000_000),
    }.items():
        frame = table()
        row(name, *(duration(measure(partial(fit, frame)).seconds) for fit in fits))


def draw(path):
    import matplotlib.pyplot as plt

    points = [scored("corpus2", seeds=(0,), simplicity=each) for each in SIMPLICITIES]
    accuracies = [each.accuracy.mean() for each in points]
    leaves = [geometric_mean(each.leaves) for each in points]
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "plaintree"})
    figure, axes = plt.subplots(figsize=(7.5, 4.2), layout="constrained")
    axes.plot(leaves, accuracies, "o-", color="#0072b2", label="plaintree, by simplicity")
    for simplicity, *point in zip(SIMPLICITIES, leaves, accuracies, strict=True):
        label = "default" if simplicity is None else f"{simplicity:g}"
        axes.annotate(
            label, point, (-4, 7), textcoords="offset points", color="#0072b2", ha="right"
        )
    for name, scores in recorded("corpus2").items():
        accuracy, size = scores.accuracy.mean(), geometric_mean(scores.leaves)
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


SECTIONS = {
    "corpus2": partial(classification, "corpus2"),
    "corpus": partial(classification, "corpus"),
    "regression": regression,
    "optimal": lambda: optimal.compare(sets_of("corpus2", "classification")),
    "speed": speed,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(SECTIONS)}; default: all")
    parser.add_argument("--picture", help="draw accuracy against leaves, to this file")
    arguments = parser.parse_args()
    if corpus.SHARED is None:
        sys.exit("Set PLAINTREE_SHARED to the folder that holds the corpora.")
    if unknown := set(arguments.sections) - set(SECTIONS):
        parser.error(f"no section {', '.join(unknown)}")
    warnings.simplefilter("ignore", pt.PlaintreeWarning)
    for section in arguments.sections or ([] if arguments.picture else SECTIONS):
        SECTIONS[section]()
    if arguments.picture:
        draw(arguments.picture)


if __name__ == "__main__":
    main()
