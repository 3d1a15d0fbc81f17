"""The time and memory that making an object takes: of shaders that are hard to compile, and over a folder of modules."""

import argparse
import re
import statistics
from collections.abc import Callable
from pathlib import Path

from .harness import BENCH, OURS, Bench, BenchError, Result, installed

ROUNDS = 3
HEAD = "#version 450\nlayout(local_size_x = 64) in;\n"
WORDS = "layout(binding = 0) buffer Words { uint words[]; };\n"


def texture_taps(scale: int) -> str:
    tap = "  sum += textureLod(picture, uv + vec2({}, {}) / 256.0, 0) * {:.6f};\n"
    return f"""{HEAD}{WORDS}layout(binding = 1) uniform sampler2D picture;
void main() {{
  uint id = gl_GlobalInvocationID.x;
  vec2 uv = vec2(id & 255, id >> 8) / 256.0;
  vec4 sum = vec4(0);
{"".join(tap.format(i % 10, i // 10, 1 / (i + 1)) for i in range(100 * scale))}
  words[id] = packUnorm4x8(sum);
}}"""


def image_accesses(scale: int) -> str:
    step = "  imageStore(picture, at + ivec2(0, {}), imageLoad(picture, at + ivec2(0, {})) * 0.5);\n"
    return f"""{HEAD}layout(binding = 0, rgba16f) uniform image2D picture;
void main() {{
  ivec2 at = ivec2(gl_GlobalInvocationID.xy);
{"".join(step.format(i + 1, i) for i in range(32 * scale))}
}}"""


def struct_copy(scale: int) -> str:
    return f"""{HEAD}{WORDS}struct Record {{ vec4 values[{256 * scale}]; uint chosen; }};
layout(binding = 1) buffer Records {{ Record records[]; }};
void main() {{
  uint id = gl_GlobalInvocationID.x;
  Record record = records[words[id]];
  record.values[record.chosen % {256 * scale}] += 1.0;
  records[id] = record;
}}"""


SHADERS: list[Callable[[int], str]] = [texture_taps, image_accesses, struct_copy]


def add_flags(flags: argparse.ArgumentParser) -> None:
    flags.add_argument("--modules", type=Path, metavar="DIR", help="the folder for the case `modules` (llama.cpp's shaders)")
    flags.add_argument("--every", type=int, default=1, metavar="N", help="take every Nth of its modules")


def compile_module(bench: Bench, name: str, module: Path, rounds: int) -> Result:
    result = Result(name, "", OURS)
    for _ in range(rounds):
        if not result.failure:
            bench.time_process(result, [bench.product, module, "--target", "cpu", "-o", "kernel.o"])
    return result


def is_refused(result: Result) -> bool:
    return bool(re.search(r"\b(malformed|unsupported|over a limit): ", result.failure))


def describe(result: Result) -> str:
    return f"{result.case:44} {result.ms:8.0f} ms {result.peak_mb:5.0f} MB"


def hard_shaders(bench: Bench) -> None:
    chosen = [(shader, scale) for shader in SHADERS for scale in (1, 10) if bench.wants("hard", shader.__name__, f"x{scale}")]
    if not chosen:
        return
    saxpy = compile_module(bench, "saxpy", bench.module(BENCH / "kernels/saxpy.comp"), bench.options.rounds)
    if not saxpy.ms:
        raise BenchError(saxpy.failure)
    bench.results.append(saxpy)
    print(describe(saxpy))
    for shader, scale in chosen:
        source = bench.scratch / "hard.comp"
        source.write_text(shader(scale))
        result = compile_module(bench, f"{shader.__name__} x{scale}", bench.module(source), bench.options.rounds)
        bench.results.append(result)
        if result.ms:
            print(describe(result), f"{result.ms / saxpy.ms:6.1f} times saxpy's time", flush=True)


def folder_of_modules(bench: Bench) -> None:
    """Compiles each once, and the slowest again. A module that is refused, as one of another stage is, is only counted."""
    folder = (bench.options.modules or installed("llama/spv")).resolve()
    paths = sorted(folder.rglob("*.spv"))[:: bench.options.every]
    results = [compile_module(bench, str(path.relative_to(folder)), path, 1) for path in paths]
    bench.results += [result for result in results if not is_refused(result)]
    compiled = sorted((result for result in results if result.ms), key=lambda result: -(result.ms or 0))
    if not compiled:
        raise BenchError(f"no module under {folder} compiles")
    for result in compiled[:5]:
        result.note(compile_module(bench, result.case, folder / result.case, bench.options.rounds - 1).ms or float("inf"))
    compiled.sort(key=lambda result: -(result.ms or 0))
    median_ms = statistics.median(result.ms or 0 for result in compiled)
    median_mb = statistics.median(result.peak_mb or 0 for result in compiled)
    print(f"{len(compiled)} of {len(results)} modules compile: the median, the five slowest, and the largest")
    print(describe(Result("median", "", OURS, ms=median_ms, peak_mb=median_mb)))
    print(*map(describe, [*compiled[:5], max(compiled, key=lambda result: result.peak_mb or 0)]), sep="\n")


def run(bench: Bench) -> None:
    hard_shaders(bench)
    if bench.wants("modules"):
        folder_of_modules(bench)
