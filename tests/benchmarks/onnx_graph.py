"""Writes small ONNX models for the tests and benchmarks, with nothing but NumPy."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from numpy.typing import NDArray

TYPES = {"f4": 1, "u1": 2, "i4": 6, "i8": 7, "f2": 10}
Shape = Sequence[int | str]


def varint(number: int) -> bytes:
    number %= 1 << 64
    return bytes([number & 127 | 128]) + varint(number >> 7) if number > 127 else bytes([number])


def message(*fields: tuple[int, int | str | bytes]) -> bytes:
    """Encode pairs of a field's number and its value, as Protocol Buffers do."""
    parts = []
    for number, value in fields:
        if isinstance(value, int):
            parts += [varint(number << 3), varint(value)]
        else:
            data = value.encode() if isinstance(value, str) else value
            parts += [varint(number << 3 | 2), varint(len(data)), data]
    return b"".join(parts)


def describe(name: str, kind: str, shape: Shape) -> bytes:
    axes = message(*((1, message((1 if isinstance(n, int) else 2, n))) for n in shape))
    return message((1, name), (2, message((1, message((1, TYPES[kind]), (2, axes))))))


def attribute(name: str, value: int | str | list[int]) -> bytes:
    if isinstance(value, list):
        return message((1, name), *((8, number) for number in value), (20, 7))
    if isinstance(value, int):
        return message((1, name), (3, value), (20, 2))
    return message((1, name), (4, value), (20, 3))


class Graph:
    def __init__(self) -> None:
        self.fields: list[tuple[int, int | str | bytes]] = [(2, "graph")]

    def add_input(self, name: str, kind: str, shape: Shape) -> str:
        self.fields.append((11, describe(name, kind, shape)))
        return name

    def add_output(self, name: str, kind: str, shape: Shape, value: str) -> None:
        self.fields.append((1, message((1, value), (2, name), (4, "Identity"))))
        self.fields.append((12, describe(name, kind, shape)))

    def name_of(self, value: str | NDArray[Any]) -> str:
        if isinstance(value, str):
            return value
        name, kind = f"c{len(self.fields)}", TYPES[value.dtype.str[1:]]
        dims = ((1, length) for length in value.shape)
        self.fields.append((5, message(*dims, (2, kind), (8, name), (9, value.tobytes()))))
        return name

    def add(
        self, operator: str, *inputs: str | NDArray[Any], **attributes: int | str | list[int]
    ) -> str:
        """Return the name of the node's output. Arrays become constants."""
        names = [(1, self.name_of(each)) for each in inputs]
        output = f"n{len(self.fields)}"
        settings = ((5, attribute(*each)) for each in attributes.items())
        self.fields.append((1, message(*names, (2, output), (4, operator), *settings)))
        return output

    def encode(self, **metadata: str) -> bytes:
        entries = ((14, message((1, key), (2, value))) for key, value in metadata.items())
        return message((1, 8), (7, message(*self.fields)), (8, message((2, 13))), *entries)
