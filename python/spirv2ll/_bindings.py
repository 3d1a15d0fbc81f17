"""Matches what a caller gives with an entry point's parameters."""

import ctypes as c
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _library as library
from ._errors import BindingError
from ._layout import Array, Type, check_array, members, pack
from ._resources import Image, Local, Sampler, sampling_of, texture_of


@dataclass
class Parameter:
    names: list[str]
    member: str | None  # the only one of its block
    place: tuple[int, int, int]  # as in spirv2ll_binding: the kind of place, the set and the number
    types: list[Type]  # several where variables alias
    access: str | None  # None for a value
    is_array: bool = False

    @property
    def is_argument(self) -> bool:
        return self.place[0] == library.ARGUMENT

    def memory_types(self) -> list[Type]:
        """An OpenCL pointer leads to any number of its elements."""
        if not self.is_argument or self.types[0]["kind"] != "pointer":
            return self.types
        element = self.types[0].get("element")
        return [{"kind": "array", "size": 0, "element": element}] if element and element["size"] > 0 else []


def parameters_of(entry_points: Iterable[Mapping[str, Any]]) -> list[Parameter]:
    found: dict[tuple[int, int, int], Parameter] = {}

    def add(place: tuple[int, int, int], number: str, described: Mapping[str, Any]) -> None:
        declared, fields = described["type"], [name for name, _, _ in members(described["type"])]
        parameter = found.setdefault(
            place, Parameter([number], None, place, [], described.get("access"), described.get("count", 1) != 1)
        )
        parameter.names += filter(None, [described.get("name"), declared["kind"] == "struct" and declared.get("name")])
        parameter.member = fields[0] if len(fields) == 1 and place[0] == library.AT else parameter.member
        parameter.types.append(declared)
        if parameter.access != described.get("access"):
            parameter.access = "read_write"

    for entry in entry_points:
        for i, argument in enumerate(entry.get("arguments", ())):
            add((library.ARGUMENT, 0, i), str(i), argument)
        for binding in entry.get("bindings", ()):
            add((library.AT, binding["set"], binding["binding"]), f"{binding['set']}:{binding['binding']}", binding)
        for block in entry.get("push_constants", ()):
            add((library.PUSH, 0, 0), "push", block)
    if push := found.get((library.PUSH, 0, 0)):  # each stage may declare its own part
        fields = {(member.get("name"), member["offset"]): member for block in push.types for member in block["members"]}
        push.types = [{"kind": "struct", "size": max(block["size"] for block in push.types), "members": list(fields.values())}]
    return list(found.values())


def _candidates(parameters: Sequence[Parameter], name: str) -> list[Parameter]:
    return [p for p in parameters if name in p.names] or [p for p in parameters if name == p.member]


def find(parameters: Sequence[Parameter], name: str) -> Parameter:
    found = _candidates(parameters, name)
    if len(found) > 1:
        raise BindingError(f"{name}: several parameters have this name; bind them by number")
    if not found:
        known = ", ".join(p.member or p.names[min(1, len(p.names) - 1)] for p in parameters)
        raise BindingError(f"{name}: nothing of this name is used, only {known or 'nothing'}")
    return found[0]


class Bindings:
    """An array of spirv2ll_binding, with all that it points to."""

    def __init__(self, parameters: Sequence[Parameter], given: Mapping[str, object]) -> None:
        self._kept: list[object] = []
        pushed = {
            name for p in parameters if p.place[0] == library.PUSH for declared in p.types for name, _, _ in members(declared)
        }
        by_member = {name: value for name, value in given.items() if name in pushed and not _candidates(parameters, name)}
        items = [(name, value) for name, value in given.items() if name not in by_member]
        if by_member:
            items.append(("push", by_member))
        self.array = (library.Binding * len(items))()
        for binding, (name, value) in zip(self.array, items, strict=True):
            parameter = find(parameters, name)
            binding.place, binding.set, binding.number = parameter.place
            try:
                self._fill_all(binding, parameter, value)
            except BindingError as error:
                raise BindingError(f"{name}: {error}") from None

    def _fill_all(self, binding: library.Binding, parameter: Parameter, value: object) -> None:
        if not parameter.is_array:
            self._fill(binding, parameter, value)
            return
        if not isinstance(value, list | tuple):
            raise BindingError("it takes a list, with an item for each descriptor")
        elements = (library.Binding * len(value))()
        for element, item in zip(elements, value, strict=True):
            self._fill(element, parameter, item)
        binding.elements, binding.element_count = c.addressof(elements), len(value)
        self._kept.append(elements)

    def _fill(self, binding: library.Binding, parameter: Parameter, value: object) -> None:
        declared = next((t for t in parameter.types if t["kind"] == "image"), parameter.types[0])
        is_written = parameter.access in ("write", "read_write")
        if isinstance(value, np.ndarray) and declared["kind"] == "image":
            value = Image(value)
        if isinstance(value, Sampler):
            binding.sampling = c.pointer(sampling_of(value))
        elif isinstance(value, Local):
            binding.size = max(1, value.nbytes)
        elif isinstance(value, Image) and declared["kind"] == "image":
            binding.texture = c.pointer(texture_of(value, declared))
            if value.sampler is not None:
                binding.sampling = c.pointer(sampling_of(value.sampler))
            self._point(binding, value.texels, is_written)
        elif declared["kind"] in ("image", "opaque"):
            raise BindingError(f"it takes {'an image' if declared['kind'] == 'image' else 'a sampler'}")
        elif isinstance(value, np.ndarray) and parameter.access is not None:
            _check(value, parameter)
            self._point(binding, value, is_written)
        elif is_written or not parameter.memory_types():
            raise BindingError("it takes a NumPy array, which the kernel may write to")
        else:
            widest = max(parameter.memory_types(), key=lambda t: int(t["size"]))
            data = value if isinstance(value, bytes) else pack(value, widest, parameter.is_argument)
            self._point(binding, np.frombuffer(data, np.uint8).copy(), is_written=False)

    def _point(self, binding: library.Binding, array: Array, is_written: bool) -> None:
        check_memory(array, is_written)
        binding.data, binding.size = array.ctypes.data, array.nbytes
        self._kept.append(array)


def check_memory(array: Array, is_written: bool) -> None:
    if not array.flags.c_contiguous or not array.flags.aligned or array.dtype.hasobject:
        raise BindingError("an array is used in place, so it must be numbers, contiguous in C's order, and aligned")
    if is_written and not array.flags.writeable:
        raise BindingError("the array is read-only, and may be written to")


def _check(array: Array, parameter: Parameter) -> None:
    """Any of the aliased types will do. An OpenCL pointer to bytes takes anything."""
    errors = []
    for declared in parameter.memory_types():
        if parameter.is_argument and declared["element"]["size"] == 1:
            return
        try:
            check_array(array, declared, parameter.is_argument)
        except BindingError as error:
            errors.append(error)
        else:
            return
    if errors:
        raise errors[0]
