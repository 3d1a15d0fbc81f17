"""ggml, CLBlast, OpenCV and PyOpenCL on each driver, and on their own CPU code."""

import argparse
import sys
from pathlib import Path

from .harness import BENCH, NATIVE, Bench, BenchError, Command, Result, installed, last_json, print_row, summarise

ROUNDS = 1


def add_flags(flags: argparse.ArgumentParser) -> None:
    flags.add_argument("--cases", type=Path, default=BENCH / "clients/cases.txt", metavar="FILE", help="a case on each line")


def avx2_back_ends(bench: Bench, ggml: Path) -> Path:
    """A folder with no better CPU code for ggml to choose."""
    folder = bench.scratch / "ggml"
    if not folder.exists():
        folder.mkdir()
        for name in ("libggml-vulkan.so", "libggml-cpu-haswell.so"):
            (folder / name).symlink_to(ggml / name)
    return folder


def command_for(bench: Bench, words: list[str]) -> Command:
    if words[0] != "ggml":
        return [sys.executable, BENCH / "clients/opencl.py", *words]
    ggml = installed("ggml")
    program = bench.program("clients/ggml.c", f"-L{ggml}", "-lggml-base", f"-Wl,-rpath,{ggml}")
    return [program, avx2_back_ends(bench, ggml) if bench.options.avx2 else ggml, *words[1:]]


def race(bench: Bench, case: str, flavour: str) -> None:
    command = command_for(bench, case.split())
    native = Result(case, flavour, NATIVE)
    row = bench.enter(case, flavour, without=["swiftshader"])  # it lacks the 16-bit storage that ggml needs
    for result in bench.turns(row):
        with result.attempt():
            figures = last_json(bench.on(result.runner, command))
            if not figures["right"]:
                raise BenchError("its values are not those of the native code")
            result.note(figures["ms"], figures["first_ms"])
            native.note(figures["native_ms"])
    bench.results.append(native)
    print_row([native, *row])


def run(bench: Bench) -> None:
    print("least ms / the first call's ms")
    for case in bench.options.cases.read_text().splitlines():
        flavour = "vulkan" if case.startswith("ggml") else "opencl"
        if case and bench.wants(case, flavour):
            race(bench, case, flavour)
    for flavour in ("vulkan", "opencl"):
        results = [result for result in bench.results if result.flavour == flavour]
        summarise(f"{flavour}, against the fastest peer", results)
        summarise(f"{flavour}, against native code", results, lambda result: result.runner == NATIVE)
        summarise(f"{flavour}, the first call against the fastest peer", results, figure="first_ms")
