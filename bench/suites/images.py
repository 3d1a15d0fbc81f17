"""A blur and an upscaler, which filter one picture and store another, on our Vulkan driver and on lavapipe."""

import numpy as np

from .harness import BENCH, Bench, BenchError, is_peer, last_json, print_row, summarise

ROUNDS = 2
SOURCE_SIZES = {"blur": (1920, 1080), "upscale": (960, 540)}
TOLERANCE = 2  # steps of 255: lavapipe filters in 8 bits


def run(bench: Bench) -> None:
    print("least ms / the first dispatch's ms")
    for name, (width, height) in SOURCE_SIZES.items():
        if not bench.wants(name):
            continue
        program, module = bench.program("images/filter.c", "-lvulkan"), bench.module(BENCH / f"images/{name}.comp")
        row = bench.enter(name, "vulkan", without=["swiftshader"])  # it has no push descriptors
        reference = None
        for result in bench.turns(row):
            with result.attempt():
                figures = last_json(bench.on(result.runner, [program, module, str(width), str(height), "picture"]))
                picture = np.fromfile(bench.scratch / "picture", np.uint8).astype(np.int16)
                if reference is None and not is_peer(result):
                    raise BenchError("no peer gives a picture to check against")
                reference = picture if reference is None else reference
                apart = np.abs(picture - reference).max()
                if apart > TOLERANCE:
                    raise BenchError(f"its picture is up to {apart} steps from the first peer's")
                result.note(figures["ms"], figures["first_ms"])
        print_row(row)
    summarise("against the fastest peer", bench.results)
