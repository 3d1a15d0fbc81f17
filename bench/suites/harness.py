"""What the suites share: building, running a program on one driver, and comparing the times."""

import argparse
import contextlib
import dataclasses
import functools
import json
import os
import platform
import signal
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

BENCH = Path(__file__).resolve().parent.parent
INSTALLED = Path(os.environ.get("SPIRV2LL_PEERS") or Path.home() / ".cache/spirv2ll-peers").resolve()
OURS, NATIVE = "spirv2ll", "native"
PEERS = {"lavapipe": "vulkan", "lavapipe512": "vulkan", "swiftshader": "vulkan", "pocl": "opencl", "intel": "opencl"}
TIMEOUT_S = 300
# What holds each library to AVX2. lavapipe and SwiftShader keep to 256 bits or fewer by themselves.
AVX2_VARIABLES = {
    "CL_CONFIG_CPU_TARGET_ARCH": "core-avx2",
    "POCL_KERNELLIB_NAME": "avx2",
    "POCL_LLVM_CPU_NAME": "haswell",
    "OPENBLAS_CORETYPE": "Haswell",
    "OPENCV_CPU_DISABLE": "AVX512-SKX",
    "NPY_DISABLE_CPU_FEATURES": "AVX512F AVX512CD AVX512_SKX AVX512_CLX AVX512_CNL AVX512_ICL",
}

Command = Sequence[str | Path]


class BenchError(Exception):
    """Why there is no figure."""


@dataclasses.dataclass
class Result:
    """One runner on one case. It has no figures once it has failed."""

    case: str
    flavour: str
    runner: str
    ms: float | None = None
    first_ms: float | None = None
    peak_mb: float | None = None
    failure: str = ""

    def note(self, ms: float, first_ms: float | None = None) -> None:
        self.ms = min(ms, self.ms or ms)
        if first_ms is not None:
            self.first_ms = min(first_ms, self.first_ms or first_ms)

    @contextlib.contextmanager
    def attempt(self) -> Iterator[None]:
        try:
            yield
        except BenchError as error:
            self.failure, self.ms, self.first_ms, self.peak_mb = str(error), None, None, None


def installed(path: str) -> Path:
    if not (INSTALLED / path).exists():
        raise FileNotFoundError(f"there is no {INSTALLED / path}: run bench/install-peers")
    return INSTALLED / path


def peer_variables(peer: str) -> dict[str, str]:
    """Makes a peer the only driver of its API."""
    if PEERS[peer] == "opencl":
        variables = {"OCL_ICD_VENDORS": str(installed(f"{peer}/etc/OpenCL/vendors"))}
        if peer == "intel":  # it needs a newer C++ library and TBB than Debian's programs would load first
            return variables | {"LD_PRELOAD": f"{INSTALLED}/intel/lib/libstdc++.so.6 {INSTALLED}/intel/lib/libtbb.so.12"}
        return variables
    lavapipe = f"lvp/share/vulkan/icd.d/lvp_icd.{platform.machine()}.json"
    manifest = str(installed("swiftshader/vk_swiftshader_icd.json" if peer == "swiftshader" else lavapipe))
    variables = {"VK_DRIVER_FILES": manifest, "VK_ICD_FILENAMES": manifest, "VK_LOADER_LAYERS_DISABLE": "~implicit~"}
    return variables | ({"LP_NATIVE_VECTOR_WIDTH": "512"} if peer == "lavapipe512" else {})


def last_json(said: str) -> Any:
    return json.loads(said.splitlines()[-1])


class Bench:
    """One run of a suite. Programs start in its scratch folder."""

    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options, self.scratch = options, scratch
        self.results: list[Result] = []
        self.cpu_flags = ["--cpu", "x86-64-v3"] if options.avx2 else []
        self.variables = os.environ | (AVX2_VARIABLES if options.avx2 else {})
        # SwiftShader takes this only from a file in the working folder, and would stop at 16.
        (scratch / "SwiftShader.ini").write_text(f"[Processor]\nThreadCount={len(os.sched_getaffinity(0))}\n")

    @functools.cached_property
    def product(self) -> Path:
        if self.options.product:
            return Path(self.options.product).resolve(strict=True)
        self.build([BENCH.parent / "tools/install", self.scratch / "prefix"])
        return self.scratch / "prefix/bin/spirv2ll"

    def wants(self, *names: str) -> bool:
        words = " ".join(names).split()
        return not self.options.only or any(set(wanted.split()) <= set(words) for wanted in self.options.only)

    def enter(self, case: str, flavour: str, without: Sequence[str] = ()) -> list[Result]:
        """Adds a result for each peer of the flavour, and last one for us."""
        peers = [peer for peer in self.options.peers if PEERS[peer] == flavour and peer not in without]
        row = [Result(case, flavour, runner) for runner in [*peers, OURS]]
        self.results += row
        return row

    def build(self, command: Command) -> None:
        done = subprocess.run(command, cwd=self.scratch, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        if done.returncode:
            raise BenchError(f"{command[0]} failed:\n{done.stdout}")

    def program(self, source: str, *flags: str) -> Path:
        program = self.scratch / source.removesuffix(".c").replace("/", "-")
        if not program.exists():
            self.build([os.environ.get("CC", "cc"), "-O2", "-o", program, BENCH / source, *flags])
        return program

    def module(self, source: Path) -> Path:
        """Compiles GLSL without optimising it, or OpenCL C with, as programs commonly do."""
        module = self.scratch / f"{source.name}.spv"
        if source.suffix == ".cl":
            self.build(["clang-19", "-c", "-O2", "-cl-std=CL2.0", "-target", "spir64", "-emit-llvm", source, "-o", "kernel.bc"])
            self.build(["llvm-spirv-19", "--spirv-max-version=1.3", "kernel.bc", "-o", module])
        else:
            self.build(["glslang", "--quiet", "--target-env", "vulkan1.1", "-Od", source, "-o", module])
        return module

    def execute(self, command: Command, variables: dict[str, str] | None = None) -> tuple[str, float]:
        """Runs a program with empty caches, and returns what it printed and its milliseconds."""
        with tempfile.TemporaryDirectory() as cache:
            caches = {name: f"{cache}/{name}" for name in ("XDG_CACHE_HOME", "POCL_CACHE_DIR", "SPIRV2LL_CACHE")}
            environment, pipe = self.variables | caches | (variables or {}), subprocess.PIPE
            start = time.perf_counter()
            with subprocess.Popen(
                command, cwd=self.scratch, env=environment, stdout=pipe, stderr=pipe, errors="replace", process_group=0
            ) as process:
                try:
                    said, complaints = process.communicate(timeout=TIMEOUT_S)
                except subprocess.TimeoutExpired:
                    raise BenchError(f"no result after {TIMEOUT_S} s") from None
                finally:
                    if process.poll() is None:
                        os.killpg(process.pid, signal.SIGKILL)
            ms = 1000 * (time.perf_counter() - start)
        if process.returncode:
            lines = (complaints or said).strip().splitlines() or [""]
            message = next((line for line in lines if line.startswith("spirv2ll:")), lines[-1])
            raise BenchError(f"status {process.returncode}: {message}")
        return said, ms

    def on(self, runner: str, command: Command) -> str:
        """Runs a program on a driver, and returns what it printed."""
        if runner == OURS:
            return self.execute([self.product, "exec", *self.cpu_flags, "--", *command])[0]
        return self.execute(command, peer_variables(runner))[0]

    def turns(self, row: Sequence[Result]) -> Iterator[Result]:
        """Takes the runners in turn, so that a busy spell does not fall on one of them alone."""
        return (result for _ in range(self.options.rounds) for result in row if not result.failure)

    def time_process(self, result: Result, command: Command) -> None:
        """Notes the time of a whole process, and the first time its peak memory too."""
        with result.attempt():
            if result.peak_mb is not None:
                result.note(self.execute(command)[1])
                return
            # Linux would count our own memory in that of a direct child.
            result.note(self.execute(["/usr/bin/time", "-f", "%M", "-o", "peak", *command])[1])
            result.peak_mb = int((self.scratch / "peak").read_text()) * 1024 / 1e6


def print_row(row: Sequence[Result]) -> None:
    cells = []
    for result in row:
        figures = f"{result.ms:.2f}" if result.ms else "failed"
        figures += f" / {result.first_ms:.0f}" if result.first_ms else ""
        figures += f", {result.peak_mb:.0f} MB" if result.peak_mb else ""
        cells.append(f"{result.runner} {figures}".ljust(len(result.runner) + 17))
    ours = row[-1]
    against_peers = ratio(ours, row, is_peer)
    print(f"{ours.case:24} {ours.flavour:6}", *cells, f"ratio {against_peers:.2f}" if against_peers else "", flush=True)


def is_peer(result: Result) -> bool:
    return result.runner not in (OURS, NATIVE)


def ratio(ours: Result, results: Iterable[Result], is_rival: Callable[[Result], bool], figure: str = "ms") -> float | None:
    """The fastest rival's time for the same case, over ours."""
    times: list[float] = [getattr(r, figure) for r in results if r.case == ours.case and is_rival(r) and getattr(r, figure)]
    return min(times) / float(getattr(ours, figure)) if times and getattr(ours, figure) else None


def summarise(label: str, results: Sequence[Result], is_rival: Callable[[Result], bool] = is_peer, figure: str = "ms") -> None:
    """Prints the geometric mean of our ratios, and the worst. A case without one is counted, never averaged."""
    ours = [result for result in results if result.runner == OURS]
    ratios = [(value, r.case, r.flavour) for r in ours if (value := ratio(r, results, is_rival, figure))]
    if ratios:
        worst, case, flavour = min(ratios)
        left_out = f"; leaves out {len(ours) - len(ratios)} of {len(ours)}" if len(ratios) < len(ours) else ""
        mean = statistics.geometric_mean(value for value, _, _ in ratios)
        print(f"{label + ':':56} {mean:6.2f}; worst {worst:.2f} ({case}, {flavour}){left_out}")
