"""What each driver adds to a small launch and to making a pipeline, and whether its process grows."""

import argparse

from .harness import BENCH, Bench, Command

ROUNDS = 1


def add_flags(flags: argparse.ArgumentParser) -> None:
    flags.add_argument("--growth", action="store_true", help="also report the size after many launches and builds")


def command_for(bench: Bench, flavour: str) -> Command:
    growth = bench.options.growth
    if flavour == "opencl":
        return [bench.program("opencl/overhead.c", "-lOpenCL"), *(["10000"] if growth else [])]
    modules = [bench.module(BENCH / f"vulkan/{name}.comp") for name in ("kernel", "product")]
    return [bench.program("vulkan/overhead.c", "-lvulkan"), *modules, *(["1000000"] if growth else [])]


def run(bench: Bench) -> None:
    for flavour in filter(bench.wants, ("opencl", "vulkan")):
        command = command_for(bench, flavour)
        # SwiftShader has no push descriptors, and wider vectors change no overhead.
        for result in bench.turns(bench.enter("overhead", flavour, without=["swiftshader", "lavapipe512"])):
            with result.attempt():
                for line in bench.on(result.runner, command).splitlines():
                    print(f"{flavour} {result.runner:9} {line}", flush=True)
