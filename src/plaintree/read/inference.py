"""Decide how to read a column, from all of its distinct values."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TypeVar

from plaintree.data.notation.conventions import CellFault, Conventions
from plaintree.data.notation.converters import (
    IF_BLANK,
    Blanks,
    Converter,
    DateConverter,
    LabelConverter,
    NumberConverter,
)
from plaintree.data.notation.dates import (
    FIRST_SHORT_YEAR,
    SERIAL_DATE,
    Moment,
    is_serial,
    read_moment,
)
from plaintree.data.notation.numbers import (
    MARKS,
    NumberForm,
    is_code,
    is_sign,
    may_mix,
    number_form,
)
from plaintree.data.notation.spellings import BLANKS, SPACES, fold, merge_spellings
from plaintree.data.roles import names_in
from plaintree.data.schema import Level
from plaintree.read.cells import Cell
from plaintree.read.options import ReadOptions
from plaintree.text import enumerated, format_number

Parsed = TypeVar("Parsed")

# Words among numbers are few if they fill a small share of the cells or have few spellings.
_FEW_WORDS_SHARE = 0.1
_FEW_SPELLINGS = 3
# A short scale with a word that is no stray, such as 2, 3, 4, 5more, is a set of categories.
_SCALE_STEPS = 10
_STRAY_SHARE = 0.05
_EXAMPLES = 3
_TYPED = NumberForm(MARKS)  # A spreadsheet's number, which was never text.


def _form(cell: Cell) -> NumberForm | None:
    return number_form(cell) if isinstance(cell, str) else _TYPED


class TypeInference:
    """One column's distinct cells. `count` says how often each occurs, and is seldom called."""

    def __init__(
        self,
        name: str,
        cells: Sequence[Cell],
        count: Callable[[], Sequence[int]],
        options: ReadOptions,
        *,
        categorical: bool = False,
    ) -> None:
        self.name = name
        self.notes: list[str] = []
        # What `decide` settles, where the column has numbers or dates that show it.
        self.mark, self.unit = "", ""
        self.day_first: bool | None = None
        self.spellings: dict[str, str | None] = {}  # Cells that are tidied or merged, by text.
        self._cells, self._count, self._options = cells, count, options
        self._categorical, self._numeric = categorical, name in names_in(options.numeric)
        self._blanks = Blanks(options.missing)
        self._tidied = list(map(self._blanks.value, cells))
        self._values = [value for value in dict.fromkeys(self._tidied) if value is not None]

    @cached_property
    def conventions(self) -> Conventions:
        """What this column proves about the file."""
        if self._categorical:
            return Conventions()
        if len(self._forms) == len(self._values):
            return Conventions.of(forms=self._forms.values())
        if len(self._moments) == len(self._values):
            return Conventions.of(moments=self._moments.values())
        return Conventions()

    @property
    def has_commas(self) -> bool:
        """Whether a comma in one of its numbers may be a decimal mark."""
        return any("," in form.marks and "," in str(text) for text, form in self._forms.items())

    def decide(self, file: Conventions) -> Converter:
        """The column's converter. Raises `CellFault` where the column is ambiguous."""
        if self._categorical:
            return self._as_codes() or self._as_labels()
        if not self._values:
            return NumberConverter(".", self._blanks)
        if self._numeric and (words := [v for v in self._values if _form(v) is None]):
            raise CellFault(words[0], f"is not a number, but numeric names the column. {IF_BLANK}")
        self._refuse_serials()
        return self._as_numbers(file) or self._as_dates(file) or self._as_labels()

    @cached_property
    def _counts(self) -> Counter[Cell]:
        counts: Counter[Cell] = Counter()
        for value, count in zip(self._tidied, self._count(), strict=True):
            if value is not None:
                counts[value] += count
        return counts

    @cached_property
    def _forms(self) -> dict[Cell, NumberForm]:
        return self._parsed(_form)

    @cached_property
    def _moments(self) -> dict[Cell, Moment]:
        return self._parsed(lambda cell: read_moment(cell) if isinstance(cell, str) else None)

    def _parsed(self, parse: Callable[[Cell], Parsed | None]) -> dict[Cell, Parsed]:
        """The values that parse; none, as soon as it is plain that the column holds words."""
        parsed: dict[Cell, Parsed] = {}
        n_words, enough = 0, None
        for value in self._values:
            if (result := parse(value)) is not None:
                parsed[value] = result
            elif len(self._values) > 1000:
                enough = enough or _FEW_WORDS_SHARE * self._counts.total()
                n_words += 1
                if n_words > enough:
                    return {}
        return parsed

    def _refuse_serials(self) -> None:
        """Dates of which some have lost their format would otherwise become categories."""
        if len(self._values) in (len(self._forms), len(self._moments)):
            return
        if all(is_serial(value) or read_moment(str(value)) for value in self._values):
            for value in filter(is_serial, self._values):
                raise CellFault(value, SERIAL_DATE)

    def _as_numbers(self, file: Conventions) -> NumberConverter | None:
        forms = self._forms
        kinds = set(forms.values())
        if not forms:
            return None
        has_fractions = any(form.has_mark for form in kinds)
        if not self._numeric and self._holds_codes(has_fractions=has_fractions):
            self._note_padding()
            return None
        affix = self._commonest(lambda form: form.affix, {form.affix for form in kinds})
        if not self._numeric and not is_sign(affix) and self._is_scale(list(forms)):
            return None  # 36 months, 60 months.
        proven = Conventions.of(forms=kinds).marks
        mark = self._commonest(lambda form: form.marks[0] * (len(form.marks) == 1), set(proven))
        if len(proven) > 1 and self._options.decimal:
            mark = self._options.decimal
        fitting = {form for form in kinds if not mark or mark in form.marks}
        if not may_mix({form.affix for form in kinds}):
            fitting = {form for form in fitting if form.affix == affix}
        if len(fitting) < len(kinds) or len(forms) < len(self._values):
            numbers = [
                value
                for value, form in forms.items()
                if form in fitting or (value in (0, "0") and not form.affix)
            ]
            if len(numbers) < len(self._values):
                only_numbers = len(forms) == len(self._values)
                clash = only_numbers and all(is_sign(form.affix) for form in kinds)
                self._refuse_few_words(numbers, "numbers", however_many=clash or self._numeric)
                return None
        if not mark and (unclear := [v for v, form in forms.items() if form.is_ambiguous]):
            mark = self._borrowed_mark(list(map(str, unclear)), file)
        if affix:
            self.notes.append(f"Read {self.name!r} as numbers, without the {affix!r}.")
        self.mark = mark
        self.unit = affix or max(form.affix for form in fitting)
        return NumberConverter(mark or ".", self._blanks)

    def _holds_codes(self, *, has_fractions: bool) -> bool:
        """One 02134 among whole numbers makes them codes; a stray 007 among fractions is 7."""
        codes = [value for value in self._forms if isinstance(value, str) and is_code(value)]
        if not (codes and has_fractions):
            return bool(codes)
        return sum(map(self._counts.__getitem__, codes)) > _STRAY_SHARE * self._counts.total()

    def _note_padding(self) -> None:
        """Amounts padded with zeros look just like codes, so the user hears which was chosen."""
        padded = next(
            (v for v in self._forms if isinstance(v, str) and v[0] == "0" and is_code(v)), None
        )
        if padded and _SCALE_STEPS < len(self._forms) == len(self._values):
            self.notes.append(
                f"Read {self.name!r} as categories, since values such as {padded} begin with a "
                "zero. If they are amounts, name the column in numeric (--numeric). If they are "
                "codes, name it in categorical (--categorical)."
            )

    def _commonest(self, trait: Callable[[NumberForm], str], candidates: set[str]) -> str:
        if len(candidates) < 2:
            return min(candidates, default="")
        counts: Counter[str] = Counter()
        for value, form in self._forms.items():
            counts[trait(form)] += self._counts[value]
        return max(sorted(candidates), key=counts.__getitem__)

    def _borrowed_mark(self, unclear: list[str], file: Conventions) -> str:
        text = next((each for each in unclear if "," in each), unclear[0])
        mark = file.mark_for(text, self._options.decimal)
        if file.marks and not self._options.decimal and ("," in text or mark == ","):
            number = format_number(self._forms[text].value(text, mark))
            self.notes.append(
                f"Read {text} in {self.name!r} as {number}, by the decimal mark of other columns."
            )
        return mark

    def _as_dates(self, file: Conventions) -> DateConverter | None:
        moments = self._moments
        if len(moments) < len(self._values):
            if not all(moment.whole_month for moment in moments.values()):  # Seasons: 2011-12.
                self._refuse_few_words(list(moments), "dates")
            return None
        day_first = self._options.day_first
        if day_first is None:
            day_first = self._order(file)
        self.day_first = day_first
        if any(moment.short_year for moment in moments.values()):
            self.notes.append(
                f"Read the two-digit years of {self.name!r} as "
                f"{FIRST_SHORT_YEAR} to {FIRST_SHORT_YEAR + 99}."
            )
        has_times = any(moment.microseconds for moment in moments.values())
        return DateConverter(
            "datetime" if has_times else "date", day_first is not False, self._blanks
        )

    def _order(self, file: Conventions) -> bool | None:
        orders = Counter(moment.order for moment in self._moments.values())
        if orders[True] or orders[False]:
            return orders[True] >= orders[False]
        unclear = next((v for v, moment in self._moments.items() if moment.is_ambiguous), None)
        if unclear is None:
            return None
        day_first = file.order_for(str(unclear))
        first = "day" if day_first else "month"
        self.notes.append(f"Read {self.name!r} with the {first} first, like the other dates.")
        return day_first

    def _is_scale(self, values: Sequence[Cell]) -> bool:
        repeated = sum(map(self._counts.__getitem__, values)) >= 2 * len(values)
        return len(values) <= _SCALE_STEPS and repeated and "." not in "".join(map(str, values))

    def _refuse_few_words(
        self, fitting: list[Cell], kind: str, *, however_many: bool = False
    ) -> None:
        if not fitting:
            return
        known = set(fitting)
        words = [value for value in self._values if value not in known]
        n_words, n_cells = sum(map(self._counts.__getitem__, words)), self._counts.total()
        if len(words) > _FEW_SPELLINGS:
            are_few = n_words <= _FEW_WORDS_SHARE * n_cells
        else:
            are_few = 2 * n_words < n_cells or len(fitting) > 2 * _SCALE_STEPS
        are_strays = n_words == 1 or n_words <= _STRAY_SHARE * n_cells
        is_scale = kind == "numbers" and not are_strays and self._is_scale(fitting)
        if not however_many and (is_scale or not are_few):
            return
        example = fitting[0] if isinstance(fitting[0], str) else format_number(fitting[0])
        raise CellFault(
            words[0],
            f"does not fit a column of {kind} such as {example} "
            f"({n_words:,} of {n_cells:,} cells do not). Correct it, or use an option: missing "
            "(--missing) if it means no value, categorical (--categorical) if the column holds "
            "categories, or ignore (--ignore).",
        )

    def _as_codes(self) -> LabelConverter | None:
        """Categories that are plain numbers become numbers, and so are sorted as numbers."""
        if not self._values or len(self._forms) < len(self._values):
            return None
        levels: dict[Cell | None, Level | None] = {None: None}
        for value, form in self._forms.items():
            number = form.value(value, form.marks[0]) if isinstance(value, str) else value
            shortest = format_number(number)
            if isinstance(value, str) and value not in (shortest, f"{shortest}.0"):
                return None
            levels[value] = int(number) if shortest.lstrip("-").isdigit() else number
        return LabelConverter(lambda cell: levels[self._blanks.value(cell)])

    def _as_labels(self) -> LabelConverter:
        texts = list(map(self._blanks.text, self._cells))
        distinct = {text for text in texts if text is not None}
        merged: dict[str, str] = {}
        if len(set(map(fold, distinct))) < len(distinct):
            counts: Counter[str] = Counter()
            for text, count in zip(texts, self._count(), strict=True):
                if text is not None:
                    counts[text] += count
            merged = merge_spellings(counts)
        if merged:
            pairs = [f"{rare!r} into {usual!r}" for rare, usual in sorted(merged.items())]
            self.notes.append(f"Merged spellings in {self.name!r}: {enumerated(pairs, _EXAMPLES)}.")

        for cell, text in zip(self._cells, texts, strict=True):
            level = merged.get(text, text) if text else None
            if cell != level and isinstance(cell, str):
                written = cell.strip(SPACES)
                if written != level and written not in (*BLANKS, *self._options.missing):
                    self.spellings[written] = level

        def level_of(cell: Cell) -> Level | None:
            text = self._blanks.text(cell)
            return None if text is None else merged.get(text, text)

        return LabelConverter(level_of)
