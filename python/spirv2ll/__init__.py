"""SPIR-V to LLVM IR, and shaders and OpenCL kernels on the CPU, over NumPy arrays in place.

>>> kernel = spirv2ll.load("scale.comp", defines={"WIDTH": 64}).compile()
>>> kernel.dispatch(16, values=values, factor=2.5)
"""

from ._errors import (
    BindingError,
    CheckError,
    Error,
    LaunchError,
    LimitError,
    MalformedError,
    MissingError,
    TrapError,
    UnsupportedError,
    UsageError,
)
from ._kernel import Call, Kernel
from ._library import version
from ._module import Module, from_source, link, load
from ._render import Drawing, Pipeline, render
from ._resources import Image, Local, Sampler

__all__ = [
    "BindingError",
    "Call",
    "CheckError",
    "Drawing",
    "Error",
    "Image",
    "Kernel",
    "LaunchError",
    "LimitError",
    "Local",
    "MalformedError",
    "MissingError",
    "Module",
    "Pipeline",
    "Sampler",
    "TrapError",
    "UnsupportedError",
    "UsageError",
    "from_source",
    "link",
    "load",
    "render",
    "version",
]
