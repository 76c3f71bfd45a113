"""The values in one request from the page."""

import json
from decimal import Decimal, InvalidOperation
from typing import Any, TypeVar

from plaintree.errors import PlaintreeError

Value = TypeVar("Value")


class Entries:
    def __init__(self, body: bytes) -> None:
        try:
            self._values: dict[str, Any] = dict(json.loads(body))
        except (ValueError, TypeError):
            raise PlaintreeError("The request is not a JSON object.") from None

    def get(self, name: str, kind: type[Value], default: Value | None = None) -> Value:
        if not isinstance(value := self._values.get(name, default), kind):
            raise PlaintreeError(f"The request has no {name}.")
        return value

    def index(self, name: str, count: int) -> int:
        if not 0 <= (index := self.get(name, int)) < count:
            raise PlaintreeError(f"There is no {name} {index}.")
        return index

    def indices(self, name: str, count: int) -> list[int]:
        listed = self.get(name, list)
        if not all(type(each) is int and 0 <= each < count for each in listed):
            raise PlaintreeError(f"The request has no such {name}.")
        return listed

    def limit(self, name: str) -> int | None:
        """A number of leaves that was typed; None for an empty field."""
        if not (text := self.get(name, str).strip()):
            return None
        if not text.isdecimal() or len(text) > 9 or int(text) < 2:
            raise PlaintreeError("Type a whole number of at least 2, or nothing.")
        return int(text)

    def share(self, name: str) -> float:
        """A percentage that was typed. As a decimal, 7.1 becomes exactly what 0.071 does."""
        try:
            percentage = Decimal(self.get(name, str).strip().removesuffix("%"))
            if 0 <= percentage <= 100:
                return float(percentage / 100)
        except InvalidOperation:
            pass
        raise PlaintreeError("Type a percentage from 0 to 100, such as 7.5.")
