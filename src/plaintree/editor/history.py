"""The trees that the edits have made, in order, and the file that holds the present one."""

from dataclasses import dataclass
from pathlib import Path

from plaintree.errors import PlaintreeError
from plaintree.tree.file import save_model
from plaintree.tree.model import Model


@dataclass(frozen=True, eq=False)
class Step:
    model: Model
    label: str  # What made it, for the buttons that undo and redo it.
    code: tuple[str, ...]  # Python statements that make it, as `tree`, from `training`.
    node: int | None = None  # Where it differs. That node has one number before and after.


class ModelFile:
    """The editor's output. It is never written over what another program has put there."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._content = self._read()

    def save(self, model: Model) -> None:
        if self._read() not in (self._content, None):
            raise PlaintreeError(
                f"Another program has changed {self.path}, so this edit was not made. "
                "Move that file away to go on."
            )
        save_model(model, self.path)
        self._content = self._read()

    def _read(self) -> bytes | None:
        try:
            return self.path.read_bytes()
        except OSError:
            return None


class History:
    """A change is saved before it counts, so the file always holds the tree that is shown."""

    def __init__(self, first: Step, file: ModelFile | None) -> None:
        self._steps, self._position, self.file = [first], 0, file
        self.version = 0  # Rises with every change, so that a page can tell that it is behind.
        self.previous: Step | None = None  # What was shown before the last change.
        self.changed_node: int | None = None

    @property
    def present(self) -> Step:
        return self._steps[self._position]

    @property
    def to_undo(self) -> Step | None:
        return self.present if self._position else None

    @property
    def to_redo(self) -> Step | None:
        following = self._position + 1
        return self._steps[following] if following < len(self._steps) else None

    def add(self, step: Step) -> None:
        self._move([*self._steps[: self._position + 1], step], self._position + 1, step.node)

    def undo(self) -> None:
        if step := self.to_undo:
            self._move(self._steps, self._position - 1, step.node)

    def redo(self) -> None:
        if step := self.to_redo:
            self._move(self._steps, self._position + 1, step.node)

    def _move(self, steps: list[Step], position: int, node: int | None) -> None:
        if self.file:
            self.file.save(steps[position].model)
        self.previous, self.changed_node = self.present, node
        self._steps, self._position = steps, position
        self.version += 1
