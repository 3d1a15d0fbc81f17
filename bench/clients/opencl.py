"""Runs one routine of an OpenCL library on the first platform, and its native twin on the CPU.

usage: opencl.py clblast ROUTINE SIZE | opencv OPERATION | pyopencl ALGORITHM
It prints both times, and whether the results agree, as JSON. Each library is imported only by its own cases.
"""

import ctypes
import functools
import json
import os
import sys
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

random = np.random.default_rng(1)


class Case(NamedTuple):
    on_device: Callable[[], Any]
    native: Callable[[], Any]
    agree: Callable[[Any, Any], Any]


@functools.cache  # Intel's runtime needs the context to outlive its queue
def open_context() -> Any:
    import pyopencl as cl

    return cl.Context(cl.get_platforms()[0].get_devices()[:1])


def open_queue() -> Any:
    import pyopencl as cl

    return cl.CommandQueue(open_context())


def clblast(routine: str, size: str) -> Case:
    from pyopencl.array import to_device

    queue, library, n = open_queue(), ctypes.CDLL("libclblast.so.1"), int(size)
    real: Any = {"S": ctypes.c_float, "D": ctypes.c_double}[routine[0]]
    other = (n, n) if routine.endswith("gemm") else (n,)
    a, b, c = (random.uniform(0, 1, shape).astype(real) for shape in ((n, n), other, other))
    arrays = [to_device(queue, x) for x in (a, b, c)]
    A, B, C = (ctypes.c_void_p(x.data.int_ptr) for x in arrays)
    N, zero, one = map(ctypes.c_size_t, (n, 0, 1))
    rows, plain = 101, 111
    arguments = {
        "gemm": [rows, plain, plain, N, N, N, real(1), A, zero, N, B, zero, N, real(0), C, zero, N],
        "gemv": [rows, plain, N, N, real(1), A, zero, N, B, zero, one, real(0), C, zero, one],
    }[routine[1:]]

    def run() -> Any:
        status = getattr(library, "CLBlast" + routine)(*arguments, ctypes.byref(ctypes.c_void_p(queue.int_ptr)), None)
        assert status == 0, f"CLBlast's status is {status}"
        queue.finish()
        return arrays[2]

    return Case(run, lambda: a @ b, lambda got, want: np.allclose(got.get(), want, rtol=2e-3))


def opencv(operation: str) -> Case:
    import cv2

    assert cv2.ocl.useOpenCL(), "OpenCV found no device"
    colour = cv2.resize(random.integers(0, 256, (135, 240, 3), np.uint8), (1920, 1080), interpolation=cv2.INTER_CUBIC)
    grey = cv2.cvtColor(colour, cv2.COLOR_BGR2GRAY)
    operations: dict[str, tuple[Any, Callable[[Any], Any]]] = {
        "gaussian": (grey, lambda x: cv2.GaussianBlur(x, (9, 9), 2)),
        "median": (grey, lambda x: cv2.medianBlur(x, 5)),
        "clahe": (grey, cv2.createCLAHE().apply),
        "hsv": (colour, lambda x: cv2.cvtColor(x, cv2.COLOR_BGR2HSV)),
        "resize": (colour, lambda x: cv2.resize(x, (1333, 750))),
    }
    image, apply = operations[operation]
    uploaded = cv2.UMat(image)

    def run() -> Any:
        result = apply(uploaded)
        cv2.ocl.finish()
        return result

    def agree(got: Any, want: Any) -> Any:
        assert got.handle(cv2.ACCESS_READ), "OpenCV fell back to its own code"
        return np.mean(np.abs(got.get().astype(float) - want) > 2) < 0.01

    return Case(run, lambda: apply(image), agree)


def pyopencl(algorithm: str) -> Case:
    from pyopencl import algorithm as library
    from pyopencl import array, clmath

    queue = open_queue()
    keys = random.integers(0, 1 << 30, 2_000_000, np.int32)
    reals = random.uniform(0.1, 9, 4_000_000).astype(np.float32)
    k, r = array.to_device(queue, keys), array.to_device(queue, reals)
    sort: Any = algorithm == "sort" and library.RadixSort(queue.context, "int *a", key_expr="a[i]", sort_arg_names=["a"])
    algorithms: dict[str, tuple[Callable[[], Any], Callable[[], Any]]] = {
        "sort": (lambda: sort(k, key_bits=30)[0][0], lambda: np.sort(keys)),
        "math": (lambda: clmath.tanh(clmath.log(r)), lambda: np.tanh(np.log(reals))),
    }
    on_device, native = algorithms[algorithm]

    def run() -> Any:
        result = on_device()
        queue.finish()
        return result

    return Case(run, native, lambda got, want: np.allclose(got.get(), want, rtol=0, atol=1e-5))


def measure(run: Callable[[], Any]) -> tuple[float, float, Any]:
    """Returns the first time, the least of the others, and the result."""
    times: list[float] = []
    while len(times) < 3 or (len(times) < 50 and sum(times[1:]) < 1000):
        start = time.perf_counter()
        result = run()
        times.append(1000 * (time.perf_counter() - start))
    return times[0], min(times[1:]), result


def main() -> None:
    os.environ.update(OPENCV_OPENCL_DEVICE=":CPU:", OPENCV_OPENCL_RAISE_ERROR="1")
    os.environ.update(OPENCV_OPENCL_CACHE_ENABLE="0", PYOPENCL_NO_CACHE="1")
    libraries: dict[str, Callable[..., Case]] = {"clblast": clblast, "opencv": opencv, "pyopencl": pyopencl}
    case = libraries[sys.argv[1]](*sys.argv[2:])
    first, least, got = measure(case.on_device)
    _, native_least, want = measure(case.native)
    print(json.dumps({"ms": least, "first_ms": first, "native_ms": native_least, "right": bool(case.agree(got, want))}))


if __name__ == "__main__":
    main()
