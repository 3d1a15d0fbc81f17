"""Declared types, as reflection gives them, beside NumPy's types and Python's values."""

import operator
import struct
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from ._errors import BindingError

Type = dict[str, Any]
Array = np.ndarray[Any, np.dtype[Any]]


def scalar_dtype(declared: Type) -> np.dtype[Any]:
    """A number that NumPy lacks, and an address, go by their bits."""
    name, size = declared.get("name", ""), declared["size"]
    kind = name[0] if declared["kind"] == "scalar" and name[1:] == str(8 * size) else "u"
    return np.dtype(f"{kind}{size}" if size in (1, 2, 4, 8) else f"V{size}")


def members(declared: Type) -> Iterator[tuple[str, int, Type]]:
    for i, member in enumerate(declared.get("members", ())):
        yield member.get("name") or str(i), member["offset"], member["type"]


def unwrap(declared: Type) -> Type:
    """Looks through blocks that have one member."""
    while len(inner := declared.get("members", ())) == 1 and inner[0]["offset"] == 0:
        declared = inner[0]["type"]
    return declared


def _stride(declared: Type) -> int:
    return int(declared.get("stride") or declared["element"]["size"])


def _has_elements(declared: Type) -> bool:
    return declared["kind"] in ("vector", "matrix", "array")


def dtype_of(declared: Type, count: int, room: int = 0) -> np.dtype[Any]:
    """Gives a run-time array `count` elements. Numbers that are padded to fill `room` get more components."""
    if declared["kind"] == "struct":
        names, offsets, types = zip(*members(declared), strict=True)
        formats = [dtype_of(member, count) for member in types]
        size = max(room, *(offset + member.itemsize for offset, member in zip(offsets, formats, strict=True)))
        return np.dtype({"names": list(names), "formats": formats, "offsets": list(offsets), "itemsize": size})
    if not _has_elements(declared):
        number = scalar_dtype(declared)
        return np.dtype((number, (room // number.itemsize,))) if room > number.itemsize else number
    length = declared["element"]["count"] if declared.get("row_major") else declared.get("count", count)
    element = declared["element"] | {"count": declared["count"]} if declared.get("row_major") else declared["element"]
    inner = dtype_of(element, count, _stride(declared))
    return np.dtype((inner.base, (max(length, room // _stride(declared)), *inner.shape)))


def check_array(array: Array, declared: Type, is_signless: bool) -> None:
    """Refuses an array whose bits would mean something else to the kernel. Bytes may stand for anything."""
    if array.dtype == np.uint8:
        return
    whole = unwrap(declared)
    expected = dtype_of(whole, 1)
    if array.dtype.names is not None:
        if expected.base.names is None:
            raise BindingError(f"it takes {expected.base}, not records")
        _check_record(array.dtype, expected.base, is_signless, "")
        if _has_elements(whole) and array.dtype.itemsize != expected.base.itemsize:
            raise BindingError(f"its records have {expected.base.itemsize} bytes, not {array.dtype.itemsize}; see Kernel.zeros")
        return
    numbers = set(_numbers(expected))
    if not all(_is_same_number(array.dtype, number, is_signless) for number in numbers):
        raise BindingError(f"it takes {' and '.join(sorted(map(str, numbers)))}, not {array.dtype}; see Kernel.zeros")
    if _has_elements(whole) and array.ndim > 1 and _count_numbers(whole["element"]) * array.itemsize < _stride(whole):
        rows = {int(np.prod(array.shape[i:])) * array.itemsize for i in range(1, array.ndim)}
        if _stride(whole) not in rows:
            raise BindingError(
                f"its elements are padded to {_stride(whole)} bytes, and the shape {array.shape} is not; see Kernel.zeros"
            )


def _count_numbers(declared: Type) -> int:
    if _has_elements(declared):
        return int(declared.get("count", 0)) * _count_numbers(declared["element"])
    return sum(_count_numbers(member) for _, _, member in members(declared)) or 1


def _numbers(dtype: np.dtype[Any]) -> Iterator[np.dtype[Any]]:
    if dtype.base.names is None:
        yield dtype.base
    for name in dtype.base.names or ():
        yield from _numbers(dtype.base[name])


def _is_same_number(given: np.dtype[Any], expected: np.dtype[Any], is_signless: bool) -> bool:
    is_integer = is_signless and given.kind in "iu" and expected.kind in "iu"
    return given.isnative and given.itemsize == expected.itemsize and (given.kind == expected.kind or is_integer)


def _check_record(given: np.dtype[Any], expected: np.dtype[Any], is_signless: bool, path: str) -> None:
    """Goes by offset where the members have no names."""
    fields = {name: (field[0], field[1]) for name, field in (given.fields or {}).items()}
    for name, (want, offset, *_) in (expected.fields or {}).items():
        own = next((other for other, field in fields.items() if field[1] == offset), name) if name.isdigit() else name
        if own not in fields or fields[own][1] != offset:
            raise BindingError(f"it takes the field {path}{name} at byte {offset}; see Kernel.zeros")
        field = fields[own][0]
        if want.base.names is not None and (not want.shape or field.base.itemsize == want.base.itemsize):
            _check_record(field.base, want.base, is_signless, f"{path}{name}.")
        elif (
            not _is_same_number(field.base, want.base, is_signless)
            or field.shape[1:] != want.shape[1:]
            or field.itemsize < want.itemsize
        ):
            raise BindingError(f"its field {path}{name} takes {want}, not {field}; see Kernel.zeros")


def pack(value: object, declared: Type, is_signless: bool) -> bytearray:
    """Lays out numbers, sequences, and mappings from the names of fields."""
    data = bytearray(declared["size"])
    _Packer(data, is_signless).store(value, declared, 0, "$")
    return data


class _Packer:
    def __init__(self, data: bytearray, is_signless: bool) -> None:
        self.data, self.is_signless = data, is_signless

    def store(self, value: Any, declared: Type, at: int, path: str) -> None:
        if isinstance(value, np.ndarray | np.void) and value.dtype.names is not None and value.shape == ():
            value = {name: value[name] for name in value.dtype.names}
        if declared["kind"] == "struct":
            self._struct(value, declared, at, path)
        elif _has_elements(declared):
            self._run(value, declared, at, path)
        else:
            self._number(value, scalar_dtype(declared), at, path)

    def _struct(self, value: Any, declared: Type, at: int, path: str) -> None:
        fields = list(members(declared))
        names = [name for name, _, _ in fields]
        if len(fields) == 1 and not (isinstance(value, Mapping) and names[0] in value):
            self.store(value, fields[0][2], at + fields[0][1], path)
            return
        if names[0] == "0" and isinstance(value, list | tuple):
            value = {str(i): item for i, item in enumerate(value)}
        if not isinstance(value, Mapping):
            raise BindingError(f"{path}: it takes a mapping with the fields {', '.join(names)}")
        for name in value:
            if name not in names:
                raise BindingError(f"{path}.{name}: there is no such field among {', '.join(names)}")
        for name, offset, member in fields:
            if name not in value:
                raise BindingError(f"{path}.{name}: it is missing")
            self.store(value[name], member, at + offset, f"{path}.{name}")

    def _run(self, value: Any, declared: Type, at: int, path: str) -> None:
        if not isinstance(value, list | tuple) and not (isinstance(value, np.ndarray) and value.ndim > 0):
            raise BindingError(f"{path}: it takes a sequence")
        element, stride = declared["element"], _stride(declared)
        if len(value) != declared.get("count", len(value)):
            raise BindingError(f"{path}: it takes {declared['count']} elements, not {len(value)}")
        if declared.get("row_major"):  # still given a column at a time
            element, stride = element | {"stride": stride}, _stride(element)
        if "count" not in declared:
            self.data += bytes(max(0, at + len(value) * stride - len(self.data)))
        for i, item in enumerate(value):
            self.store(item, element, at + i * stride, f"{path}[{i}]")

    def _number(self, value: Any, dtype: np.dtype[Any], at: int, path: str) -> None:
        try:
            if dtype.kind == "f":
                data = struct.pack("<" + dtype.char, value)
            else:
                whole = int(value) if isinstance(value, np.bool_) else operator.index(value)
                data = whole.to_bytes(dtype.itemsize, "little", signed=dtype.kind == "i" or (self.is_signless and whole < 0))
        except (struct.error, TypeError, OverflowError):
            raise BindingError(f"{path}: {value!r} is no value of {dtype}") from None
        self.data[at : at + len(data)] = data
