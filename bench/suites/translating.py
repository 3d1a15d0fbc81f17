"""The time and memory of a whole process that translates libclc's module, or a small one, beside `llvm-spirv-19 -r`."""

from .harness import BENCH, OURS, Bench, Command, Result, installed, print_row

ROUNDS = 20


def run(bench: Bench) -> None:
    print("least ms, peak memory")
    for name in filter(bench.wants, ("libclc", "saxpy")):
        module = installed("libclc/spirv64-mesa3d-.spv") if name == "libclc" else bench.module(BENCH / "kernels/saxpy.cl")
        commands: dict[str, Command] = {
            "llvm-spirv": ["llvm-spirv-19", "-r", module, "-o", "out.bc"],
            OURS: [bench.product, module, "-o", "out.ll"],
        }
        row = [Result(name, "opencl", runner) for runner in commands]
        bench.results += row
        for result in bench.turns(row):
            for output in bench.scratch.glob("out.*"):  # or the time would include freeing the old file
                output.unlink()
            bench.time_process(result, commands[result.runner])
        print_row(row)
