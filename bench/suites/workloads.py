"""The same SPIR-V modules on `spirv2ll run` and on each peer."""

import argparse
import json
import shlex
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .harness import BENCH, OURS, Bench, BenchError, Result, installed, is_peer, last_json, print_row, summarise

ROUNDS = 2
ROUND_MS, MOST_REPEATS = 250, 25  # after the first round, a process dispatches for about so long, and at most so often
CONTENDER = 2  # and a peer is run again only if it is within this factor of the fastest
TYPES = {"i32": "<i4", "u32": "<u4", "f32": "<f4"}

Json = dict[str, Any]
Outputs = list[NDArray[Any]]


def add_flags(flags: argparse.ArgumentParser) -> None:
    flags.add_argument("--flags", type=shlex.split, default=[], help="for `spirv2ll run`, as in --flags='--lanes 8'")
    flags.add_argument("--few-groups", action="store_true", help="run at most 3 by 2 workgroups, to check a slow runner")


def generate(spec: Json) -> bytes:
    random = np.random.RandomState([spec["seed"]]).random_sample  # NumPy never changes this sequence
    if spec["gen"] == "row_starts":  # from 0 to a total, with lengths whose tail grows with the skew
        ends = np.cumsum(np.append(0, (-np.log(1 - random(spec["count"] - 1))) ** spec["skew"]))
        values = np.round(ends / ends[-1] * spec["total"])
    elif "step" in spec:
        steps = round((spec["high"] - spec["low"]) / spec["step"])
        values = spec["low"] + spec["step"] * np.floor(steps * random(spec["count"]))
    else:
        values = spec["low"] + (spec["high"] - spec["low"]) * random(spec["count"])
    return bytes(values.astype(TYPES[spec["type"]]).tobytes())


def difference(case: Json, got: Outputs, want: Outputs) -> str:
    """Says how two runs differ beyond the case's tolerances, if they do."""
    for output, ours, theirs in zip(case["outputs"], got, want, strict=True):
        if ours.shape != theirs.shape:
            return f"buffer {output['index']} has {ours.size} elements, not {theirs.size}"
        if output.get("unordered"):
            ours, theirs = np.sort(ours), np.sort(theirs)
        if np.array_equal(ours, theirs):
            continue
        wrong = np.flatnonzero(~np.isclose(ours, theirs, rtol=output.get("rel", 0), atol=output.get("abs", 0)))
        if wrong.size > output.get("outliers", 0) * theirs.size:
            i = wrong[0]
            return f"{wrong.size} elements of buffer {output['index']} differ: [{i}] is {ours[i]}, not {theirs[i]}"
    return ""


class Workload:
    """A case in one flavour, with each of its buffers and values in a file."""

    def __init__(self, bench: Bench, case: Json, flavour: str, inputs: dict[str, bytes]) -> None:
        self.bench, self.case, self.flavour = bench, case, flavour
        source = BENCH / "kernels" / (case["name"] + {"vulkan": ".comp", "opencl": ".cl"}[flavour])
        self.module = installed(f"llama/spv/{case['module']}") if "module" in case else bench.module(source)
        self.row = bench.enter(case["name"], flavour, without=case.get("too_large_for", []))
        self.our_flags: list[str] = []
        self.peer_flags: list[str] = []
        words = case[flavour].split()
        index = 0
        for flag, value in zip(words[::2], words[1::2], strict=True):
            if flag == "--groups" and bench.options.few_groups:
                value = ",".join(str(min(int(count), most)) for count, most in zip(value.split(","), (3, 2, 1), strict=False))
            if flag in ("--groups", "--local"):
                self.our_flags += [flag, value]
                self.peer_flags.append(value)
            else:
                self.add(flag, value, index, inputs)
                index += flag in ("--bind", "--arg")

    def add(self, flag: str, value: str, index: int, inputs: dict[str, bytes]) -> None:
        place, _, source = value.rpartition("=")
        is_result = any(output["index"] == index for output in self.case["outputs"])
        if flag == "--spec":
            kind, source, file = "spec", f"u32:{place}+{source}", f"spec-{place}.bin"
        elif flag == "--push":
            kind, file = "push", "push.bin"
        elif flag == "--bind" or source.startswith(("{", "zero:")):
            is_uniform = flag == "--bind" and index in self.case.get("uniform_bindings", [])
            kind, file = "result" if is_result else "uniform" if is_uniform else "buffer", f"{index}.bin"
            value = value.removesuffix(source) + f"{self.flavour}-{file}"
        else:
            kind, file = "local" if source.startswith("local:") else "value", f"{index}.bin"
        file = f"{self.flavour}-{file}"
        (self.bench.scratch / file).write_bytes(b"".join(self.pieces(source, inputs)))
        self.our_flags += [flag, value, *(["--save", f"{place or index}={file}.out"] if kind == "result" else [])]
        self.peer_flags += [kind, file]

    @staticmethod
    def pieces(source: str, inputs: dict[str, bytes]) -> Iterator[bytes]:
        for piece in source.split("+"):
            kind, _, text = piece.partition(":")
            if kind in TYPES:
                yield np.array([float(number) for number in text.split(",")]).astype(TYPES[kind]).tobytes()
            else:
                yield bytes(int(text)) if kind in ("zero", "local") else inputs[piece.strip("{}")]

    def run(self, result: Result, repeats: int) -> Outputs:
        bench = self.bench
        saved = [bench.scratch / f"{self.flavour}-{output['index']}.bin.out" for output in self.case["outputs"]]
        for path in saved:
            path.unlink(missing_ok=True)
        if result.runner == OURS:
            flags = [*self.our_flags, *bench.cpu_flags, *bench.options.flags, "--repeat", str(repeats), "--stats", "stats.json"]
            bench.execute([bench.product, "run", self.module, *flags])
            stats = json.loads((bench.scratch / "stats.json").read_text())
            result.note(min(stats["dispatch_ms"]), stats["compile_ms"])
        else:
            program = bench.program(f"{self.flavour}/dispatch.c", {"vulkan": "-lvulkan", "opencl": "-lOpenCL"}[self.flavour])
            result.note(**last_json(bench.on(result.runner, [program, self.module, str(repeats), *self.peer_flags])))
        return [np.fromfile(path, TYPES[output["type"]]) for path, output in zip(saved, self.case["outputs"], strict=True)]

    def further_repeats(self, result: Result) -> int:
        def contends(figure: str) -> bool:
            best = min(getattr(peer, figure) for peer in self.row if is_peer(peer) and not peer.failure)
            return bool(getattr(result, figure) <= CONTENDER * best)

        if result.ms is None:
            return 0
        if result.runner == OURS or contends("ms"):
            return min(MOST_REPEATS, max(2, round(ROUND_MS / result.ms)))
        return int(contends("first_ms"))


def majority(case: Json, runs: list[Outputs]) -> Outputs | None:
    """The outputs that more than half of the runs agree with."""
    return next((want for want in runs if 2 * sum(not difference(case, got, want) for got in runs) > len(runs)), None)


def check(case: Json, got: Outputs, want: Outputs | None) -> None:
    why = "no majority of the peers gives a result to check against" if want is None else difference(case, got, want)
    if why:
        raise BenchError(why)


def measure(bench: Bench, case: Json, flavours: list[str]) -> list[Result]:
    """Runs a case everywhere. The outputs of every process are checked."""
    inputs = {name: generate(spec) for name, spec in case["inputs"].items()}
    workloads = [Workload(bench, case, flavour, inputs) for flavour in flavours]
    entrants = [(workload, result) for workload in workloads for result in workload.row]
    firsts = []
    for workload, result in entrants:
        with result.attempt():
            firsts.append((result, workload.run(result, 2)))
    reference = majority(case, [outputs for result, outputs in firsts if is_peer(result)])
    for result, outputs in firsts:
        with result.attempt():
            check(case, outputs, reference)
    for workload, result in entrants * (bench.options.rounds - 1):
        repeats = workload.further_repeats(result)
        if repeats:
            with result.attempt():
                check(case, workload.run(result, repeats), reference)
    for workload in workloads:
        print_row(workload.row)
    return [result for _, result in entrants]


def run(bench: Bench) -> None:
    print("least ms to dispatch / to compile")
    for name, cases in json.loads((BENCH / "cases.json").read_text()).items():
        results = []
        for case in cases:
            flavours = [f for f in ("vulkan", "opencl") if f in case and bench.wants(name, case["name"], f)]
            results += measure(bench, case, flavours) if flavours else []
        for flavour in ("vulkan", "opencl"):
            own = [result for result in results if result.flavour == flavour]
            summarise(f"{name}, {flavour}, against the fastest peer", own)
            summarise(f"{name}, {flavour}, compiling", own, figure="first_ms")
        if len({result.flavour for result in results}) > 1:
            summarise(f"{name}, against the fastest peer of either flavour", results)
