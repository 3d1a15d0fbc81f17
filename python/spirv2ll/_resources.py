"""What can be bound beside arrays and values."""

import ctypes as c
from dataclasses import dataclass
from typing import Literal, get_args

from . import _library as library
from ._errors import BindingError
from ._layout import Array, Type

Filter = Literal["nearest", "linear"]
Address = Literal["repeat", "mirror", "edge", "border", "mirror-edge"]


@dataclass(frozen=True)
class Local:
    """Workgroup memory, for an OpenCL kernel's argument."""

    nbytes: int


@dataclass(frozen=True)
class Sampler:
    filter: Filter = "nearest"
    address: Address = "edge"
    unnormalized: bool = False
    border: tuple[float, float, float, float] = (0, 0, 0, 0)


@dataclass(frozen=True, eq=False)
class Image:
    """An array of [layers or depth by] height by width [by channels], used in place.

    The format has Vulkan's name, such as R8G8B8A8_SRGB. By default it is the plain one for the array's type.
    """

    texels: Array
    format: str | None = None
    sampler: Sampler | None = None


def sampling_of(sampler: Sampler) -> library.Sampling:
    if sampler.filter not in get_args(Filter) or sampler.address not in get_args(Address):
        raise BindingError(f"a sampler has a filter of {get_args(Filter)} and an address of {get_args(Address)}")
    filtering, address = get_args(Filter).index(sampler.filter), get_args(Address).index(sampler.address)
    return library.Sampling(
        mag=filtering,
        min=filtering,
        address=(c.c_uint32 * 3)(address, address, address),
        unnormalized=sampler.unnormalized,
        border=(c.c_float * 4)(*sampler.border),
    )


def format_of(image: Image, channels: int, holds_floats: bool | None) -> str:
    """`holds_floats` is how the shader sees the texels, or None if that is unknown."""
    dtype = image.texels.dtype
    is_normalised = holds_floats is not False and dtype.itemsize <= 2
    numeric = {"f": "SFLOAT", "u": "UNORM" if is_normalised else "UINT", "i": "SNORM" if is_normalised else "SINT"}.get(
        dtype.kind
    )
    if numeric is None or not dtype.isnative or not 1 <= channels <= 4:
        raise BindingError(f"an image has 1 to 4 channels of numbers, not {channels} of {dtype}")
    plain = "".join(f"{letter}{8 * dtype.itemsize}" for letter in "RGBA"[:channels]) + "_" + numeric
    name = image.format or plain
    if dtype.kind == "f" and not name.endswith(f"{8 * dtype.itemsize}_SFLOAT"):
        raise BindingError(f"{name} does not hold {dtype}")
    if holds_floats is not None and holds_floats == ("INT" in name):
        raise BindingError(f"its texels are used as {'floats' if holds_floats else 'integers'}, which those of {name} are not")
    return name


def texture_of(image: Image, declared: Type) -> library.Texture:
    dimension, shape = declared["image"]["dim"], image.texels.shape
    axes = {"1D": ["width"], "Buffer": ["count"], "3D": ["depth", "height", "width"]}.get(dimension, ["height", "width"])
    if declared["image"].get("arrayed") or dimension == "Cube":
        axes = ["layers", *axes]
    if len(shape) - len(axes) not in (0, 1) or 0 in shape:
        raise BindingError(f"it takes an array of {' by '.join(axes)} [by channels], not one of the shape {shape}")
    sampled = declared.get("element", {})
    holds_floats = sampled["name"].startswith("f") if sampled.get("kind") == "scalar" else None
    name = format_of(image, shape[-1] if len(shape) > len(axes) else 1, holds_floats)
    return library.Texture(
        format=name.encode(), **{axis: size for axis, size in zip(axes, shape, strict=False) if axis != "count"}
    )
