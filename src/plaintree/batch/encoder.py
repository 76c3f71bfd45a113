"""From a survey to a schema and bins, by the rules that type a table in memory; then to codes."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from plaintree.arrays import Array, Floats
from plaintree.batch.bins import bin_edges
from plaintree.batch.summary import (
    Digest,
    LabelDigest,
    NumberDigest,
    Plan,
    TableSummary,
)
from plaintree.data.codes import blanks_of
from plaintree.data.copies import hashed, shows_copies
from plaintree.data.frames import Frame
from plaintree.data.identifiers import identifier_note, identifies, labels_rows
from plaintree.data.match import match_column
from plaintree.data.new_rows import match_target
from plaintree.data.roles import LeftOut, Roles, read_weights
from plaintree.data.schema import BLANK, UNSEEN, Column, Level, Schema
from plaintree.data.series import Labels, Numbers, Series
from plaintree.data.table import Table
from plaintree.data.task import unusual_task
from plaintree.data.text_kinds import are_marked_numbers
from plaintree.data.values import MICROSECONDS_A_DAY, quoted
from plaintree.errors import PlaintreeError
from plaintree.kernels import entry
from plaintree.kernels.batch_counts import Chunk
from plaintree.learn.folds import held_by_position, sampled_by_position
from plaintree.limits import MAX_CLASSES, MAX_LEVELS_IN_BATCHES
from plaintree.read.concatenate import mixed_forms

TRAINING, HELD_OUT = 1, 2  # Bits of `Chunk.roles`.
SAMPLED = 4  # Times either gives the bit that such a row also has if auto searches it.
CHANGED = "The data changed while it was being read."


class SpeltTarget(Exception):
    """The target's text is numbers among markers. Those rows go, so the survey must be redone."""


@dataclass(frozen=True)
class BatchEncoder:
    """How rows are encoded. Nothing in it grows with the count of rows.

    `outline` stands in for the table. It has the real schema and notes, but its columns hold only
    the levels that occur, and its target only some of the values, with the lowest and highest.
    """

    plan: Plan
    outline: Table
    n_rows: int  # Those that are kept.
    n_blanks: tuple[int, ...]
    tops: tuple[Floats, ...]  # For each column, the highest encoded value of each code.
    edges: dict[int, Floats]  # For each binned column, the threshold after each bin but the last.
    has_copies: bool = False  # Rows are then held out by their values, so copies stay together.
    held_share: float = 0.0
    seed: int = 0

    @property
    def schema(self) -> Schema:
        return self.outline.schema

    def new_chunk(self, n_rows: int) -> Chunk:
        most, classifying = max(map(len, self.tops), default=0), bool(self.schema.classes)
        return Chunk(
            codes=np.empty((n_rows, len(self.tops)), np.int16 if most < 2**15 else np.int32),
            roles=np.empty(n_rows, np.uint8),
            labels=np.empty(n_rows * classifying, np.uint16),
            targets=np.empty(n_rows * (not classifying)),
            weights=np.empty(n_rows * (self.plan.roles.weights is not None)),
        )

    def encode(self, frame: Frame, start: int) -> Chunk:
        """Rows that are left out stay in place, without a role."""
        chunk, schema = self.new_chunk(frame.n_rows), self.schema
        if not frame.n_rows:
            return chunk
        series = self.plan.read_target(frame)
        weights = read_weights(frame, self.plan.roles.weights, start)
        keep = LeftOut().sift(blanks_of(series), weights)
        keep = np.ones(frame.n_rows, np.bool_) if keep is None else keep
        if weights is not None:
            chunk.weights[:] = weights
        target, unseen = match_target(schema, series)
        (chunk.labels if schema.classes else chunk.targets)[:] = target
        has_strays = bool(unseen) and (target[keep] == UNSEEN).any()
        keys = (
            hashed(np.full(frame.n_rows, self.seed, np.uint64), target) if self.has_copies else None
        )
        for slot, column in enumerate(schema.columns):
            values, unseen = match_column(column, frame.read(column.name))
            has_strays |= bool(unseen) and (values[keep] == UNSEEN).any()
            keys = None if keys is None else hashed(keys, values)
            if column.has_levels:
                chunk.codes[:, slot] = values
            else:
                self._bin(values, slot, chunk.codes)
        if has_strays:
            raise PlaintreeError(CHANGED)
        chunk.roles[:] = TRAINING * keep
        if keys is not None:
            chunk.roles[keep & (keys / 2.0**64 < self.held_share)] = HELD_OUT
        elif self.held_share:
            held = held_by_position(start, frame.n_rows, self.held_share, self.seed)
            chunk.roles[keep & held] = HELD_OUT
        sampled = sampled_by_position(start, frame.n_rows, self.n_rows, len(self.tops))
        chunk.roles[sampled] *= 1 + SAMPLED
        return chunk

    def _bin(self, values: Array, slot: int, codes: Array) -> None:
        """The last code takes whatever is higher than the one before, so none is out of range."""
        tops = self.tops[slot][:-1]
        padded = np.full(1 << len(tops).bit_length(), np.inf)
        padded[: len(tops)] = tops
        below = np.zeros(len(values), np.uint32)
        entry.bin_values(np.array(values, np.float64), padded, below, codes, slot)


def make_encoder(survey: TableSummary, plan: Plan, strict: bool) -> BatchEncoder:
    """`strict` says that the tree's cuts will read `<`."""
    roles = plan.roles
    target = survey.columns[roles.target]
    if target.spelt and are_marked_numbers(target.traits):
        raise SpeltTarget
    n_rows = plan.n_rows - survey.left_out.n_rows
    notes = survey.left_out.notes(roles.target, plan.n_rows)
    found: list[tuple[Column, Array, Floats, int]] = []
    edges = {}
    for name in roles.inputs:
        digest = survey.columns[name].typed()
        form = _form(name, digest)
        if isinstance(form, LabelDigest) and (note := _reason_to_leave(name, form, digest, plan)):
            notes.append(note)
            continue
        glimpse = partial(survey.glimpse, name)
        if roles.may_leave_out(name) and labels_rows(name, glimpse, plan.n_rows, roles.leads(name)):
            notes.append(identifier_note(name))
            continue
        column, values = roles.encode(name, _series(form, digest.n_blank > 0))
        if isinstance(form, NumberDigest) and form.is_many:
            column, sample = _sampled(column, form)
            is_strict = strict and column.kind != "integer"
            edges[len(found)] = cuts = bin_edges(sample, column.kind, plan.bins, is_strict)
            tops = np.append(np.nextafter(cuts, -np.inf) if is_strict else cuts, np.inf)
        elif column.has_levels:
            tops = np.arange(len(column.levels), dtype=np.float64)
        else:
            tops = np.unique(values[~np.isnan(values)].astype(np.float64) + 0.0)
        found.append((column, values if column.has_levels else values[:0], tops, digest.n_blank))
    columns, occurring, all_tops, n_blanks = zip(*found, strict=True) if found else [()] * 4
    if roles.guesses_task:
        inputs = (survey.glimpse(column.name) for column in columns)
        task, said = unusual_task(roles.target, survey.glimpse(roles.target), inputs)
        roles, notes = replace(roles, task=task), notes + said
    classes, targets = _target(target, roles)
    schema = Schema(columns, roles.target, classes, plan.header)
    outline = Table(schema, occurring, targets, notes=tuple(notes))
    has_copies = shows_copies(_glimpsed(survey, schema), plan.n_rows)
    return BatchEncoder(plan, outline, n_rows, n_blanks, all_tops, edges, has_copies)


def _glimpsed(survey: TableSummary, schema: Schema) -> Table:
    target = survey.glimpse(schema.target)
    columns = tuple(survey.glimpse(name).at(target.rows) for name in schema.names)
    return Table(schema, columns, target.at(target.rows))


def _form(name: str, digest: Digest) -> LabelDigest | NumberDigest | None:
    forms = digest.forms
    if len(forms) > 1:  # A batch of nothing but blanks may have any type.
        forms = {key: each for key, each in forms.items() if each != LabelDigest()}
    if len(forms) > 1:
        raise mixed_forms(name, list(forms))
    return next(iter(forms.values()), None)


def _series(form: LabelDigest | NumberDigest | None, has_blanks: bool) -> Series:
    """A short column that has each of the long one's traits, and so is typed like it."""
    if form is None:
        return Numbers(np.array([np.nan]))
    if isinstance(form, LabelDigest):
        codes = np.flatnonzero(list(form.levels.values()))
        codes = np.append(codes, BLANK) if has_blanks else codes
        return Labels(codes, list(form.levels), form.declared, form.ordered)
    values = _in_own_units(np.union1d(form.distinct, form.ends), form)
    if not has_blanks:
        return Numbers(values, form.kind)
    blank = np.arange(len(values) + 1) == len(values)
    return Numbers(np.append(values, values[:1]), form.kind, blank)


def _in_own_units(values: Array, form: NumberDigest) -> Array:
    return values / MICROSECONDS_A_DAY if form.kind == "date" else values


def _sampled(column: Column, form: NumberDigest) -> tuple[Column, Array]:
    """The encoded sample. It also gives whole numbers too large for a float their landmarks."""
    sample = _in_own_units(np.concatenate([*form.sample, form.ends]), form)
    if column.kind != "integer":
        return column, sample
    landmarks, ranks = np.unique(sample, return_inverse=True)
    return replace(column, levels=tuple(landmarks.tolist())), ranks


def _reason_to_leave(name: str, form: LabelDigest, digest: Digest, plan: Plan) -> str | None:
    is_named = not plan.roles.may_leave_out(name)
    if form.overflowed:
        reason = f"has over {MAX_LEVELS_IN_BATCHES:,} different values, the limit in batches"
        if is_named:
            raise PlaintreeError(f"Column {quoted(name)} {reason}. Group them, or ignore it.")
        return f"Left out column {quoted(name)}: it {reason}."
    if is_named or form.declared or not identifies(len(form.levels), digest.n_known):
        return None
    return identifier_note(name)


def _target(digest: Digest, roles: Roles) -> tuple[tuple[Level, ...], Array]:
    form = _form(roles.target, digest)
    if isinstance(form, NumberDigest):
        too_many = form.is_many and roles.task == "classification"
    else:
        too_many = form is not None and form.overflowed
    if too_many:
        raise PlaintreeError(
            f"The target {quoted(roles.target)} has over {MAX_CLASSES:,} classes, the limit. "
            "To predict a number, use task='regression' with auto or cart."
        )
    return roles.encode_target(_series(form, has_blanks=False))
