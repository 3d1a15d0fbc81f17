"""Three scenes on package render and on lavapipe, by the Go program in bench/render. It is always built from the checkout."""

import argparse
import os
import shlex
import subprocess

from .harness import BENCH, OURS, Bench, Result, peer_variables

ROUNDS = 1


def add_flags(flags: argparse.ArgumentParser) -> None:
    flags.add_argument("--flags", type=shlex.split, default=[], help="for that program, as in --flags=-cpu")


def run(bench: Bench) -> None:
    for scene in (bench.options.only or [""]) * bench.options.rounds:
        command = ["go", "run", "./bench/render", "-only", scene, *bench.options.flags]
        status = subprocess.run(command, cwd=BENCH.parent, env=os.environ | peer_variables("lavapipe")).returncode
        bench.results.append(Result(scene or "render", "vulkan", OURS, failure=f"status {status}" if status else ""))
