"""Modules: reading, translating and reflecting them."""

import ctypes as c
import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Literal, overload

from . import _library as library
from ._kernel import Kernel

Specs = Mapping[Any, bool | int | float | str]


class Module:
    """A SPIR-V binary or assembly text. Keywords that a method does not list are the command's flags, with _ for -."""

    def __init__(self, code: bytes | str) -> None:
        self.code = code.encode() if isinstance(code, str) else bytes(code)

    @overload
    def translate(self, emit: Literal["ll", "mlir", "asm", "header"] = "ll", **options: object) -> str: ...

    @overload
    def translate(self, emit: Literal["bc", "obj", "so"], **options: object) -> bytes: ...

    def translate(self, emit: str = "ll", **options: object) -> str | bytes:
        """Returns LLVM IR, or what else `emit` names, as in `translate("asm", target="nvptx", cpu="sm_90")`."""
        output = library.call_for_bytes("translate", library.view(self.code), library.flags(emit=emit, **options))
        return output if emit in ("bc", "obj", "so") else output.decode()

    def reflect(self, entry: str | None = None, spec: Specs | None = None) -> dict[str, Any]:
        """Returns what `spirv2ll reflect --json` gives."""
        text = library.call_for_bytes("reflect", library.view(self.code), library.flags(entry=entry, spec=spec))
        properties: dict[str, Any] = json.loads(text)
        return properties

    def compile(
        self,
        entry: str | None = None,
        *,
        local: int | tuple[int, ...] | None = None,
        spec: Specs | None = None,
        global_offset: bool = False,
        **options: object,
    ) -> Kernel:
        """Compiles an entry point for this machine. `local` is the workgroup size of a kernel that declares none."""
        entry_flags = library.flags(entry=entry, local=local, global_offset=global_offset)
        return Kernel(self.code, library.flags(spec=spec, **options), entry_flags, lambda: self.reflect(entry, spec))


def from_source(
    text: str | bytes,
    name: str | os.PathLike[str],
    *,
    defines: Mapping[str, object] | None = None,
    include_dirs: Iterable[str | os.PathLike[str]] = (),
    **options: object,
) -> Module:
    """Compiles a source in the language that its name shows, such as "blur.comp". `debug=True` keeps its lines."""
    data = text.encode() if isinstance(text, str) else text
    flags = library.flags(define=defines, include_dir=[os.fspath(folder) for folder in include_dirs], **options)
    return Module(library.call_for_bytes("from_source", c.c_char_p(os.fsencode(name)), library.view(data), flags))


def load(path: str | os.PathLike[str], **options: Any) -> Module:
    """Reads a file of SPIR-V, or compiles a source with the options of `from_source`."""
    return from_source(Path(path).read_bytes(), path, **options)


def link(*modules: Module, keep_unresolved: bool = False) -> Module:
    """Joins modules, with each import replaced by the export of that name."""
    views = (library.Bytes * len(modules))(*(library.view(module.code) for module in modules))
    return Module(library.call_for_bytes("link", views, c.c_size_t(len(modules)), library.flags(keep_unresolved=keep_unresolved)))
