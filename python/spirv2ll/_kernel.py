"""Compiled kernels, and calls of them."""

import ctypes as c
import operator
import weakref
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from . import _library as library
from ._bindings import Bindings, find, parameters_of
from ._errors import BindingError, LaunchError
from ._layout import Array, dtype_of, unwrap

Size = int | Sequence[int]


def _numbers(size: Size, bits: int) -> list[int]:
    numbers = [operator.index(n) for n in np.atleast_1d(np.asarray(size, dtype=object))]
    if not 1 <= len(numbers) <= 3 or not all(0 <= n < 1 << bits for n in numbers):
        raise LaunchError(f"{size} is not one to three numbers of {bits} bits")
    return numbers


class Kernel:
    """An entry point's machine code, from `Module.compile`. Any thread may use it."""

    def __init__(self, code: bytes, program_flags: object, entry_flags: object, reflect: Callable[[], dict[str, Any]]) -> None:
        program = library.call_for_handle("open", library.view(code), program_flags, library.PRINTER, None)
        weakref.finalize(self, library.call, "close", program)
        self._function = library.call_for_handle("compile", program, entry_flags)
        entry_points = [entry for entry in reflect()["entry_points"] if entry["model"] in ("GLCompute", "Kernel")]
        self._parameters = parameters_of(entry_points)

    def zeros(self, name: str, count: int = 1) -> Array:
        """Returns memory laid out as a parameter is declared, with `count` elements in its run-time array."""
        types = find(self._parameters, name).memory_types()
        if not types or types[0]["kind"] in ("image", "opaque"):
            raise BindingError(f"{name}: the module declares no layout for it")
        whole = unwrap(types[0])
        if whole["kind"] == "array" and "count" not in whole:
            element = dtype_of(whole, 1)
            return np.zeros((count, *element.shape[1:]), element.base)
        return np.zeros((), dtype_of(whole, count))

    def bind(self, /, *arguments: object, **named: object) -> "Call":
        """Takes an OpenCL kernel's arguments in order, and anything by its name or as `**{"0:1": array}`.

        Arrays are used in place. Push constants go member by member, or as a mapping in `push`.
        """
        given = {str(i): argument for i, argument in enumerate(arguments)}
        if given.keys() & named.keys():
            raise BindingError("an argument is bound twice")
        return Call(self, Bindings(self._parameters, given | named))

    def dispatch(self, groups: Size, /, *arguments: object, **named: object) -> None:
        """Binds, and runs so many workgroups on all cores."""
        self.bind(*arguments, **named).dispatch(groups)


class Call:
    """A kernel with what is bound to it, from `Kernel.bind`. It keeps the arrays alive."""

    def __init__(self, kernel: Kernel, bindings: Bindings) -> None:
        self._kept = (kernel, bindings)
        self._call = library.call_for_handle("bind", kernel._function, bindings.array, c.c_size_t(len(bindings.array)))
        weakref.finalize(self, library.call, "unbind", self._call)

    def dispatch(self, groups: Size, *, offset: Size = 0, threads: int = 0) -> None:
        """Returns when the workgroups are done. No `threads` is one a core, and an `offset` needs `global_offset=True`."""
        counts = _numbers(groups, 32)
        grid = library.Grid(
            len(counts), (c.c_uint32 * 3)(*counts), (c.c_uint64 * 3)(*_numbers(offset, 64)), *_numbers(threads, 32)
        )
        library.call("run", self._call, c.byref(grid))
