"""Sum up each column of a batch. Surveys merge, and the result is the same for any batches."""

from collections.abc import Collection, Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from plaintree.arrays import Array, Mask
from plaintree.data.codes import as_labels, blanks_of, occurring, take
from plaintree.data.frames import Frame
from plaintree.data.glimpse import Glimpse
from plaintree.data.roles import LeftOut, Roles, read_weights
from plaintree.data.schema import Level, Quantity
from plaintree.data.series import Labels, Numbers, Series
from plaintree.data.text_kinds import is_convincing, spelt_by
from plaintree.data.values import MICROSECONDS_A_DAY
from plaintree.learn.folds import chances
from plaintree.limits import MAX_CLASSES, MAX_LEVELS_IN_BATCHES

_SAMPLE_ROWS, _SAMPLE_A_BIN = 200_000, 100
_LEAST_SAMPLE_A_BIN = 8
_SAMPLE_CELLS = 8_000_000
_FORMS = {"datetime": "date", "duration": "time"}  # A later batch may turn one into the other.
_SAMPLING = 0  # Which random stream picks the sample. The seed does not move the bins.


@dataclass(frozen=True)
class Plan:
    """What is known before the rows are read."""

    roles: Roles
    header: tuple[str, ...]
    n_rows: int
    bins: int
    target_is_spelt: bool = False  # A first survey found its text to be numbers among markers.

    def read_target(self, frame: Frame) -> Series:
        series = frame.read(self.roles.target)
        spelt = spelt_by(series) if self.target_is_spelt and isinstance(series, Labels) else None
        return spelt.series if spelt else series

    def sampled(self, start: int, count: int) -> Mask:
        """Which of some rows are in the table's one sample."""
        each = min(
            max(_SAMPLE_A_BIN * self.bins, _SAMPLE_ROWS), _SAMPLE_CELLS // len(self.roles.inputs)
        )
        size = max(each, _LEAST_SAMPLE_A_BIN * self.bins)
        return chances(start, count, _SAMPLING) < size / self.n_rows


@dataclass
class LabelDigest:
    """Whether each level occurs, in the order of first mention. Too many levels are forgotten."""

    levels: dict[Level, bool] = field(default_factory=dict)
    declared: bool = False
    ordered: bool = False
    overflowed: bool = False

    def absorb(self, other: Self) -> None:
        self.declared |= other.declared
        self.ordered |= other.ordered
        for level, occurs in other.levels.items():
            self.levels[level] = occurs or self.levels.get(level, False)
        self.overflowed |= other.overflowed or len(self.levels) > MAX_LEVELS_IN_BATCHES
        if self.overflowed:
            self.levels = {}


@dataclass
class NumberDigest:
    """Dates are in microseconds, since a later batch may show that they have times."""

    kind: Quantity
    most: int
    distinct: Array  # Rising: all of them, or any `most` + 1.
    ends: Array  # The lowest and the highest.
    sample: list[Array]

    @property
    def is_many(self) -> bool:
        return len(self.distinct) > self.most

    def absorb(self, other: Self) -> None:
        self.kind = other.kind if other.kind in ("datetime", "duration") else self.kind
        if not self.is_many:
            self.distinct = np.union1d(self.distinct, other.distinct)[: self.most + 1]
        self.ends = np.union1d(self.ends, other.ends)[[0, -1]]
        self.sample += other.sample


@dataclass
class Digest:
    """One column. `forms` should end with one member: text, number, date or time.

    Only the whole column shows whether text is to be read as what it spells, so until a word
    turns up, `spelt` sums it up in that way too.
    """

    n_known: int = 0
    n_blank: int = 0
    forms: dict[str, Any] = field(default_factory=dict)
    spelt: "Digest | None" = None  # Its counts are what that reading would add to these.
    traits: frozenset[str] = frozenset()
    has_words: bool = False

    def typed(self) -> "Digest":
        """The column as `text_kinds.typed` would give it."""
        if self.spelt is None or not is_convincing(self.traits):
            return self
        others = {form: each for form, each in self.forms.items() if form != "text"}
        if len(others.keys() | self.spelt.forms.keys()) > 1:
            return self
        whole = Digest(self.n_known, self.n_blank, deepcopy(others))
        whole.absorb(self.spelt)
        return whole

    def absorb(self, other: "Digest") -> None:
        self.traits |= other.traits
        self.has_words |= other.has_words
        if self.has_words:
            self.spelt = None
        elif self.spelt and other.spelt:
            self.spelt.absorb(other.spelt)
        else:
            self.spelt = self.spelt or other.spelt
        self.n_known += other.n_known
        self.n_blank += other.n_blank
        for form, digest in other.forms.items():
            if form in self.forms:
                self.forms[form].absorb(digest)
            else:
                self.forms[form] = digest


@dataclass
class TableSummary:
    """The rows that are kept, by column, and the counts of those that are not."""

    columns: dict[str, Digest] = field(default_factory=dict)
    left_out: LeftOut = field(default_factory=LeftOut)
    glimpses: dict[str, list[Glimpse]] = field(default_factory=dict)

    def absorb(self, other: Self) -> None:
        """Take in the rows that follow. This survey may then share parts of `other`."""
        self.left_out.absorb(other.left_out)
        for name, digest in other.columns.items():
            self.columns.setdefault(name, Digest()).absorb(digest)
        for name, parts in other.glimpses.items():
            self.glimpses.setdefault(name, []).extend(part for part in parts if len(part.rows))

    def glimpse(self, name: str) -> Glimpse:
        return Glimpse.joined(self.glimpses[name])

    def overflowed(self) -> set[str]:
        """The columns that are not worth reading any further."""
        labels = {
            name: each.forms.get("text") for name, each in self.columns.items() if not each.spelt
        }
        return {name for name, each in labels.items() if each and each.overflowed}


def survey_batch(frame: Frame, start: int, plan: Plan, skip: Collection[str] = ()) -> TableSummary:
    """`start` is the position of the batch's first row in the whole table."""
    roles, survey = plan.roles, TableSummary()
    if not frame.n_rows:
        return survey
    target = plan.read_target(frame)
    keep = survey.left_out.sift(blanks_of(target), read_weights(frame, roles.weights, start))
    keep = np.ones(frame.n_rows, np.bool_) if keep is None else keep
    sampled = plan.sampled(start, frame.n_rows)[keep]
    picks, is_whole = np.flatnonzero(sampled), keep.all()
    for name in (roles.target, *roles.inputs):
        if name in skip:
            continue
        is_target = name == roles.target
        series = target if is_target else frame.read(name)
        survey.glimpses[name] = [Glimpse.of(series, start, plan.n_rows)]
        series = series if is_whole else take(series, keep)
        if name in roles.orders or (name in roles.categorical and not is_target):
            series = as_labels(series)
        most = MAX_CLASSES if is_target else plan.bins
        survey.columns[name] = digest = _digest(series, len(sampled), picks, most)
        if isinstance(series, Labels) and not roles.holds_labels(name):
            _add_spelt(digest, series, picks, most)
    return survey


def _add_spelt(digest: Digest, labels: Labels, picks: Array, most: int) -> None:
    if (spelt := spelt_by(labels)) is None:
        digest.has_words = True
        return
    found = _digest(spelt.series, len(labels.codes), picks, most)
    n_markers = found.n_blank - digest.n_blank
    digest.spelt, digest.traits = Digest(-n_markers, n_markers, found.forms), spelt.traits


def _count(mask: Mask | None) -> int:
    return 0 if mask is None else int(np.count_nonzero(mask))


def _digest(series: Series, n_rows: int, picks: Array, most: int) -> Digest:
    blank = blanks_of(series)
    forms: Mapping[str, LabelDigest | NumberDigest] = {}
    if isinstance(series, Labels):
        seen = zip(series.levels, occurring(series).tolist(), strict=True)
        levels = {level: occurs for level, occurs in seen if occurs or series.declared}
        labels = LabelDigest()
        labels.absorb(LabelDigest(levels, series.declared, series.ordered))
        forms = {"text": labels}
    elif _count(blank) < n_rows:
        form = _FORMS.get(series.kind, series.kind)
        forms = {form: _number_digest(series, blank, picks, most)}
    return Digest(n_rows - _count(blank), _count(blank), dict(forms))


def _number_digest(series: Numbers, blank: Mask | None, picks: Array, most: int) -> NumberDigest:
    values = series.values * MICROSECONDS_A_DAY if series.kind == "date" else series.values
    known, sample = values, values[picks]
    if blank is not None:
        known, sample = values[~blank], sample[~blank[picks]]
    distinct = np.unique(known[: 2 * most + 2])
    if len(distinct) <= most:
        labels = as_labels(Numbers(known))
        distinct = np.array(labels.levels, known.dtype)[occurring(labels)]
    ends = np.array([known.min(), known.max()], known.dtype)
    return NumberDigest(series.kind, most, distinct[: most + 1].copy(), ends, [sample])
