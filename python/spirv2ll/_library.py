"""Finds the C library, and declares what spirv2ll.h does."""

import ctypes as c
import functools
import os
import shutil
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path

from ._errors import BY_KIND, Error, MissingError, UsageError

NAMED, AT, ARGUMENT, PUSH, SHARED = range(5)
MAX_COLOURS = 8


class Failure(c.Structure):
    _fields_ = (("kind", c.c_int), ("message", c.c_char_p), ("word", c.c_uint32), ("line", c.c_uint32))


class Bytes(c.Structure):
    _fields_ = (("data", c.c_void_p), ("size", c.c_size_t))


class Texture(c.Structure):
    _fields_ = (
        ("format", c.c_char_p),
        *((name, c.c_uint32) for name in ("width", "height", "depth", "layers", "levels", "samples")),
    )


class Sampling(c.Structure):
    _fields_ = (
        *((name, c.c_uint32) for name in ("mag", "min", "mip")),
        ("address", c.c_uint32 * 3),
        *((name, c.c_uint32) for name in ("unnormalized", "compare")),
        *((name, c.c_float) for name in ("lod_bias", "min_lod", "max_lod")),
        ("border", c.c_float * 4),
    )


class Binding(c.Structure):
    _fields_ = (
        ("place", c.c_int),
        ("name", c.c_char_p),
        ("set", c.c_uint32),
        ("number", c.c_uint32),
        ("data", c.c_void_p),
        ("size", c.c_size_t),
        ("texture", c.POINTER(Texture)),
        ("sampling", c.POINTER(Sampling)),
        ("elements", c.c_void_p),
        ("element_count", c.c_size_t),
    )


class Grid(c.Structure):
    _fields_ = (("dimensions", c.c_uint32), ("groups", c.c_uint32 * 3), ("offset", c.c_uint64 * 3), ("threads", c.c_uint32))


class Target(c.Structure):
    _fields_ = (("width", c.c_uint32), ("height", c.c_uint32), ("colours", Bytes * MAX_COLOURS), ("depth", Bytes))


class Clear(c.Structure):
    _fields_ = (("colours", c.c_double * 4 * MAX_COLOURS), ("depth", c.c_float), ("stencil", c.c_uint32))


class Scissor(c.Structure):
    _fields_ = (("x", c.c_int32), ("y", c.c_int32), ("width", c.c_uint32), ("height", c.c_uint32))


class Drawing(c.Structure):
    _fields_ = (
        ("vertices", c.POINTER(Bytes)),
        ("attribute_count", c.c_size_t),
        ("indices", Bytes),
        ("index_bytes", c.c_uint32),
        ("vertex_offset", c.c_int32),
        *((name, c.c_uint32) for name in ("first", "count", "first_instance", "instances")),
        ("viewport", c.c_float * 6),
        ("scissor", c.POINTER(Scissor)),
        ("clear", c.POINTER(Clear)),
        ("threads", c.c_uint32),
    )


def _print(_context: int, text: int, size: int) -> None:
    sys.stdout.write(c.string_at(text, size).decode(errors="replace"))


PRINTER = c.CFUNCTYPE(None, c.c_void_p, c.c_void_p, c.c_size_t)(_print)


def _find() -> Path:
    if named := os.environ.get("SPIRV2LL_LIBRARY"):
        return Path(named)
    folders = [Path(__file__).parent]
    if command := shutil.which("spirv2ll"):
        folders += [folder / "lib" for folder in Path(command).resolve().parents[:2]]  # in an archive, or in a prefix
    for folder in folders:
        if (path := folder / "libspirv2ll.so").exists():
            return path
    raise MissingError("there is no libspirv2ll.so: put the bin folder of an installation on PATH, or set SPIRV2LL_LIBRARY")


@functools.cache
def _library() -> c.CDLL:
    try:
        library = c.CDLL(str(_find().resolve()))
    except OSError as error:
        raise MissingError(str(error)) from error
    library.spirv2ll_free.restype = None
    return library


def call(name: str, *arguments: object) -> None:
    """Calls a function of the C API, without the global interpreter lock, and raises its error."""
    function = getattr(_library(), "spirv2ll_" + name)
    function.restype = c.POINTER(Failure)
    if pointer := function(*arguments):
        failure = pointer.contents
        error = BY_KIND.get(failure.kind, Error)(failure.message.decode(errors="replace"), failure.word, failure.line)
        _library().spirv2ll_free(pointer)
        raise error


def call_for_bytes(name: str, *arguments: object) -> bytes:
    output = Bytes()
    call(name, *arguments, c.byref(output))
    data = c.string_at(output.data, output.size)
    _library().spirv2ll_free(c.c_void_p(output.data))
    return data


def call_for_handle(name: str, *arguments: object) -> c.c_void_p:
    handle = c.c_void_p()
    call(name, *arguments, c.byref(handle))
    return handle


def view(data: bytes) -> Bytes:
    """The caller keeps the data alive."""
    return Bytes(c.cast(c.c_char_p(data), c.c_void_p), len(data))


def _spell(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def flags(**options: object) -> "c.Array[c.c_char_p]":
    """Spells keywords as the command's flags. A mapping or a list repeats its flag, and a tuple is a size."""
    words = []
    for name, value in options.items():
        values: Iterable[str]
        if isinstance(value, Mapping):
            values = [str(key) if item is None else f"{key}={_spell(item)}" for key, item in value.items()]
        elif isinstance(value, list):
            values = map(_spell, value)
        elif isinstance(value, tuple):
            values = [",".join(map(_spell, value))]
        else:
            values = [] if value is None else [_spell(value)]
        words += [os.fsencode(f"--{name.replace('_', '-')}={text}") for text in values]
    if any(b"\0" in word for word in words):
        raise UsageError("an option cannot hold a zero byte")
    return (c.c_char_p * (len(words) + 1))(*words)


def version() -> str:
    """Names the build of the C library."""
    return call_for_bytes("version").decode()
