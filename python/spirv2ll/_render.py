"""Vertex and fragment shaders, drawn into arrays."""

import ctypes as c
import weakref
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from . import _library as library
from ._bindings import Bindings, check_memory, parameters_of
from ._errors import BindingError, UsageError
from ._layout import Array, Type, check_array
from ._module import Module, Specs
from ._resources import Image, format_of

Attachment = Array | Image


def _entry_point(module: Module | None, model: str, name: object, spec: Specs | None) -> Mapping[str, Any]:
    """Where there is not exactly one, opening the pipeline says so."""
    if module is None:
        return {}
    constants = module.reflect().get("spec_constants", ())
    known = {str(constant.get(key)) for constant in constants for key in ("id", "name")}
    entry_points = module.reflect(spec={key: value for key, value in (spec or {}).items() if str(key) in known}).get(
        "entry_points", ()
    )
    return next((entry for entry in entry_points if entry["model"] == model and name in (None, entry["name"])), {})


def _by_location(variables: Sequence[Mapping[str, Any]]) -> dict[int, Type]:
    """A matrix or an array has a location for each element."""
    types: dict[int, Type] = {}
    for variable in variables:
        parts = [variable["type"]] if "location" in variable else []
        while parts and parts[0]["kind"] in ("matrix", "array"):
            parts = [part["element"] for part in parts for _ in range(part["count"])]
        types |= dict(enumerate(parts, start=variable.get("location", 0)))
    return dict(sorted(types.items()))


def _memory(array: Array, is_written: bool) -> library.Bytes:
    check_memory(array, is_written)
    return library.Bytes(array.ctypes.data, array.nbytes)


class Pipeline:
    """Shaders with the state that the keywords give, which are the flags of `spirv2ll render`: `depth="less", cull="back"`.

    With no vertex shader a draw covers the whole target. Code is compiled at the first draw into targets of some formats.
    """

    def __init__(
        self, fragment: Module | None, vertex: Module | None = None, *, spec: Specs | None = None, **state: object
    ) -> None:
        if "format" in state:
            raise UsageError("a target has its own format: give an array of that type, or an Image")
        self._codes = [module.code if module else b"" for module in (vertex, fragment)]
        self._state: dict[str, object] = state | {"spec": spec}
        self._opened: dict[tuple[str, ...], c.c_void_p] = {}
        first = _entry_point(vertex, "Vertex", state.get("vertex_entry"), spec)
        second = _entry_point(fragment, "Fragment", state.get("entry"), spec)
        self._parameters = parameters_of([first, second])
        self._inputs, self._outputs = _by_location(first.get("inputs", ())), _by_location(second.get("outputs", ()))

    def bind(self, /, **named: object) -> "Drawing":
        """Takes the resources of both shaders, as `Kernel.bind` does."""
        return Drawing(self, Bindings(self._parameters, named))

    def _open(self, formats: tuple[str, ...]) -> c.c_void_p:
        if formats not in self._opened:
            modules = [library.view(code) if code else library.Bytes() for code in self._codes]
            flags = library.flags(format=list(formats or ["none"]), **self._state)
            handle = library.call_for_handle("open_pipeline", *modules, flags, library.PRINTER, None)
            weakref.finalize(self, library.call, "close_pipeline", handle)
            self._opened[formats] = handle
        return self._opened[formats]

    def _format(self, location: int, image: Image) -> str:
        output = self._outputs.get(location)
        holds_floats = None if output is None else output.get("element", output).get("name", "").startswith("f")
        axes = 2 if self._state.get("samples", 1) == 1 else 3
        if image.texels.ndim - axes not in (0, 1):
            raise BindingError(f"a target is height by width{' by samples' * (axes - 2)} [by channels], not {image.texels.shape}")
        return format_of(image, image.texels.shape[-1] if image.texels.ndim > axes else 1, holds_floats)

    def _count(self, vertices: Sequence[Array]) -> int:
        if not self._codes[0]:
            return 0  # the draw covers the target
        if not vertices or not self._inputs or "attribute" in self._state:
            raise UsageError("the draw needs a count, since no array shows it")
        return int(vertices[0].nbytes // next(iter(self._inputs.values()))["size"])

    def _check_vertices(self, vertices: Sequence[Array]) -> None:
        if "attribute" in self._state:  # which has said how they lie
            return
        for array, (location, declared) in zip(vertices, self._inputs.items(), strict=False):
            components = declared.get("count", 1)
            try:
                check_array(array, {"kind": "array", "size": 0, "element": declared}, is_signless=False)
                if array.ndim > 1 and array.dtype != np.uint8 and array.shape[-1] != components:
                    raise BindingError(f"it takes rows of {components}, not the shape {array.shape}")
            except BindingError as error:
                raise BindingError(f"location {location}: {error}") from None


class Drawing:
    """A pipeline with what is bound to it, from `Pipeline.bind`."""

    def __init__(self, pipeline: Pipeline, bindings: Bindings) -> None:
        self._pipeline, self._bindings = pipeline, bindings

    def draw(
        self,
        *colours: Attachment,
        depth: Array | None = None,
        vertices: Sequence[Array] = (),
        indices: Array | None = None,
        first: int = 0,
        count: int | None = None,
        instances: int = 1,
        clear: Sequence[float] | None = None,
        clear_depth: float = 1,
        viewport: Sequence[float] = (),
        scissor: tuple[int, int, int, int] | None = None,
        threads: int = 0,
    ) -> None:
        """Draws into arrays of height by width by channels. `vertices` has an array for each location, and no `count` is all.

        `clear` is a colour, and has the depths cleared too. `viewport` and `scissor` start with x, y, width and height.
        """
        pipeline, images = self._pipeline, [item if isinstance(item, Image) else Image(item) for item in colours]
        sizes = {array.shape[:2] for array in [*(image.texels for image in images), depth] if array is not None}
        if len(sizes) != 1 or len(size := sizes.pop()) != 2 or len(images) > library.MAX_COLOURS:
            raise BindingError(f"a draw needs targets of one height and width, with up to {library.MAX_COLOURS} for colours")
        if count is None:
            count = (pipeline._count(vertices) if indices is None else indices.size) - first
        if not all(0 <= n < 1 << 32 for n in (first, count, instances - 1, threads)) or len(viewport) not in (0, 4, 6):
            raise UsageError("first, count, instances, threads or the viewport is out of range")
        formats = tuple(pipeline._format(location, image) for location, image in enumerate(images))
        target = library.Target(size[1], size[0], tuple(_memory(image.texels, is_written=True) for image in images))
        if depth is not None:
            if depth.dtype != np.float32 and not {"depth_format", "stencil"} & pipeline._state.keys():
                raise BindingError(f"depths are float32, not {depth.dtype}")
            target.depth = _memory(depth, is_written=True)
        pipeline._check_vertices(vertices)
        streams = (library.Bytes * len(vertices))(*(_memory(array, is_written=False) for array in vertices))
        drawing = library.Drawing(streams, len(vertices), first=first, count=count, instances=instances, threads=threads)
        if indices is not None:
            if indices.dtype.kind not in "ui" or indices.itemsize > 4 or not indices.dtype.isnative:
                raise BindingError(f"indices are uint8, uint16 or uint32, not {indices.dtype}")
            drawing.indices, drawing.index_bytes = _memory(indices, is_written=False), indices.itemsize
        if viewport:
            drawing.viewport = (*viewport, 0, 1)[:6]
        if scissor is not None:
            drawing.scissor = c.pointer(library.Scissor(*scissor))
        if clear is not None:
            drawing.clear = c.pointer(library.Clear((tuple(clear),) * library.MAX_COLOURS, clear_depth))
        bindings = self._bindings.array
        library.call("draw", pipeline._open(formats), bindings, c.c_size_t(len(bindings)), c.byref(target), c.byref(drawing))


def render(fragment: Module, size: tuple[int, int], /, **named: object) -> Array:
    """Returns the picture of a fragment shader alone, of a width and a height, as height by width by 4 bytes."""
    picture = np.zeros((size[1], size[0], 4), np.uint8)
    Pipeline(fragment).bind(**named).draw(picture)
    return picture
