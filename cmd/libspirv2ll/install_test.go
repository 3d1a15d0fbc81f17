//go:build linux

package main

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// installation is what tools/install leaves.
type installation struct {
	*testing.T
	prefix, scratch string
}

// shell runs a script with the installation on the paths, and returns what it printed.
func (i installation) shell(script string) string {
	i.Helper()
	ctx, cancel := context.WithTimeout(i.Context(), 10*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, "bash", "-euo", "pipefail", "-c", script)
	cmd.Env = append(os.Environ(), "PATH="+filepath.Join(i.prefix, "bin")+":"+os.Getenv("PATH"), "prefix="+i.prefix, "scratch="+i.scratch,
		"PKG_CONFIG_PATH="+filepath.Join(i.prefix, "lib/pkgconfig"), "SPIRV2LL_CACHE="+filepath.Join(i.scratch, "cache"), "PYOPENCL_NO_CACHE=1")
	output, err := cmd.CombinedOutput()
	if err != nil {
		i.Fatalf("%s: %v\n%s", script, err, output)
	}
	return string(output)
}

func (i installation) expect(script, want string) {
	i.Helper()
	if got := i.shell(script); got != want {
		i.Errorf("%s printed\n%s\nwant\n%s", script, got, want)
	}
}

const compileC = `cc -std=gnu11 -Wall -Wextra -Werror -pthread `

var uses = map[string]func(installation){
	"only our symbols are exported": func(i installation) {
		i.expect(`nm -D --defined-only "$prefix/lib/libspirv2ll.so" | awk '$3 !~ /^spirv2ll_/ { print $3 }'`,
			"clGetExtensionFunctionAddress\nclIcdGetPlatformIDsKHR\nvk_icdGetInstanceProcAddr\nvk_icdGetPhysicalDeviceProcAddr\nvk_icdNegotiateLoaderICDInterfaceVersion\n")
	},
	"threads follow the affinity and the quota": followsItsProcessors,
	"idle threads stop spinning":                restsWhenIdle,
	"the C API": func(i installation) {
		i.expect(compileC+`testdata/api.c $(pkg-config --cflags --libs spirv2ll) -o "$scratch/api"
			glslang --quiet -V testdata/scale.comp -o "$scratch/scale.spv"
			spirv2ll link testdata/count.cl -o "$scratch/count.spv"
			glslang --quiet -V testdata/place.vert -o "$scratch/place.spv"
			glslang --quiet -V testdata/tint.frag -o "$scratch/tint.spv"
			LD_LIBRARY_PATH=$prefix/lib "$scratch/api" "$scratch/scale.spv" "$scratch/count.spv" "$scratch/place.spv" "$scratch/tint.spv"`, "")
	},
	"C++ through CMake, beside a kernel's header": func(i installation) {
		i.expect(`cp -R testdata/cmake "$scratch"
			spirv2ll testdata/scale.comp -o "$scratch/cmake/scale.h"
			cd "$scratch/cmake"
			cmake -B build "-DCMAKE_PREFIX_PATH=$prefix" >/dev/null
			cmake --build build >/dev/null
			build/user`, "malformed\n")
	},
	"shaders through CMake, built again when an include changes": func(i installation) {
		i.expect(`cp -R ../../examples/cmake "$scratch/a project"
			cd "$scratch/a project"
			cmake -B build "-DCMAKE_PREFIX_PATH=$prefix" >/dev/null
			cmake --build build >/dev/null
			build/shapes
			cmake --build build | grep -c Generating || true
			sed -i 's/product = 1/product = 2/' include/power.glsl
			cmake --build build >/dev/null
			build/shapes`, "1 64 729\n0\n16 1024 11664\n")
	},
	"pkg-config": func(i installation) {
		i.expect(`cp -R ../../examples/pkg-config "$scratch"; cd "$scratch/pkg-config"; make -s; ./main`, "2.5 5 7.5\n")
	},
	"go generate, and then no libLLVM": func(i installation) {
		i.expect(`root=$(realpath ../..)
			cp -R "$root/examples/generate" "$scratch"
			cd "$scratch/generate"
			cp "$root/go.sum" .
			go mod edit -replace "github.com/spirv2ll/spirv2ll=$root"
			export GOFLAGS=-mod=mod
			go generate
			go build
			rm scale.*
			SPIRV2LL_LLVM=/no/such.so PATH= ./generate`, "[2.5 5 7.5]\n")
	},
	"Python, from a wheel that brings the library": func(i installation) {
		i.shell(preparePython + `pip wheel -q --no-index --no-deps "$python"
			pip install -q --no-index spirv2ll-*-linux_*.whl
			PATH=${PATH#"$prefix/bin:"} venv/bin/python -m pytest -q -p no:cacheprovider "$python/tests"`)
	},
	"Python, with the version of its archive": func(i installation) {
		i.expect(preparePython+`mkdir -p archive/bin
			cp -R "$python" archive
			printf '#!/bin/sh\necho spirv2ll version v1.2.3-rc.1' >archive/bin/spirv2ll
			chmod +x archive/bin/spirv2ll
			pip wheel -q --no-index --no-deps archive/python
			ls *.whl | cut -d- -f2`, "1.2.3.dev0\n")
	},
	"Python, from a git URL and beside the command": func(i installation) {
		i.expect(preparePython+`git init -q repository
			cp -R "$python" repository
			git -C repository add .
			git -C repository -c user.name=test -c user.email= commit -q -m package
			pip install -q --no-index "git+file://$scratch/repository#subdirectory=python"
			venv/bin/python -c 'import spirv2ll; print(spirv2ll.version() != "")'
			PATH= venv/bin/python -c 'import spirv2ll; spirv2ll.version()' 2>&1 | grep -c "^spirv2ll.*MissingError" || true`, "True\n1\n")
	},
	"Python's page of the manual, with the package in place": func(i installation) {
		i.expect(`sed -n '/^import spirv2ll/,/^print/p' ../../docs/python.md | PYTHONPATH=../../python /usr/bin/python3 -B -`, "[0. 6. 0.]\n")
	},
	"exec": func(i installation) {
		i.expect(`spirv2ll exec -- sh -c 'exit 7' || echo $?; spirv2ll exec no-such-program 2>/dev/null || echo $?`, "7\n127\n")
		i.expect(`spirv2ll doctor | grep -c "libspirv2ll.so\|icd.json"`, "3\n")
		i.expect(`cp "$prefix/bin/spirv2ll" "$scratch"; ("$scratch/spirv2ll" exec true 2>&1 || true) | grep -c tools/install`, "1\n")
	},
	"clinfo": func(i installation) {
		report := i.shell(`spirv2ll exec -- clinfo`)
		if !strings.Contains(report, "spirv2ll on ") || strings.Contains(report, ": error") || strings.Contains(report, "<error") {
			i.Error(report)
		}
		i.expect(`OCL_ICD_VENDORS=$prefix/share/spirv2ll/opencl clinfo -l | grep -c spirv2ll`, "2\n")
	},
	"a host with callbacks, signals and a fork": func(i installation) {
		i.expect(compileC+`testdata/host.c -lOpenCL -lm -o "$scratch/host"; spirv2ll exec -- "$scratch/host"`, "from 0\n")
	},
	"a host that exits during a compile": func(i installation) {
		i.expect(compileC+`testdata/exit.c -lOpenCL -o "$scratch/exit"
			for caller in main thread; do SPIRV2LL_CACHE=off spirv2ll exec -- "$scratch/exit" $caller; echo $?; done`, "0\n0\n")
	},
	"no compiler": func(i installation) {
		i.expect(compileC+`testdata/host.c -lOpenCL -lm -o "$scratch/host"
			(spirv2ll exec -- env PATH= "$scratch/host" || true) 2>&1 | grep -c 'apt install clang'
			(spirv2ll exec -- env SPIRV2LL_LLVM=/no/such.so "$scratch/host" || true) 2>&1 | grep -c 'no usable libLLVM'`, "1\n1\n")
	},
	"vulkaninfo": func(i installation) {
		i.expect(`spirv2ll exec -- vulkaninfo --summary 2>/dev/null | grep -c "deviceName.*spirv2ll"`, "1\n")
	},
	"Vulkan under the validation layer": func(i installation) {
		i.expect(prepareVulkan+`export VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation
			VK_LOADER_DEBUG=layer spirv2ll exec -- ./vulkan order step.spv 2>&1 | grep -c "Insert instance layer.*validation"
			spirv2ll exec -- ./vulkan resources mix.spv
			spirv2ll exec -- ./vulkan order step.spv`, "1\n")
	},
	"Vulkan's failures": func(i installation) {
		i.expect(prepareVulkan+`spirv2ll dis step.spv | sed "s/LocalSize 4/LocalSize 2048/; /WorkgroupSize/d" | spirv2ll as - -o wide.spv
			spirv2ll as abort.spvasm -o abort.spv
			spirv2ll exec -- ./vulkan failures wide.spv abort.spv 2>&1 | grep -c "more than 1024 invocations\|device is lost: main.*trapped"`, "2\n")
	},
	"exec --check": func(i installation) {
		i.expect(prepareVulkan+`spirv2ll exec --check -- ./vulkan order step.spv
			spirv2ll exec --check -- ./vulkan resources mix.spv
			spirv2ll exec --check -- ./vulkan unordered step.spv 2>findings || echo status $?
			grep -c "kernel main@step.comp: step.comp:4: missing barrier: a read at byte 0 .*invocation 0,0,0" findings
			{ seq -f "race other%g" 9999; echo "missing-barrier main@step* 4 # known"; } >known
			spirv2ll exec --check --suppress known -- ./vulkan unordered step.spv`, "2\nstatus 1\n1\n2\n")
		i.expect(`spirv2ll exec --check -- /usr/bin/python3 -W ignore - 2>&1 <<'END' | cut -d: -f2-6 || true`+racingClient+"END",
			" kernel k: ./source.cl:2: race: a write at byte 0 of a buffer, which workgroup number 0 also uses (workgroup 1,0,0, invocation 0,0,0)\n"+
				" findings in the program's kernels: 1\n")
	},
	"exec --cpu": func(i installation) {
		i.expect(prepareVulkan+`export SPIRV2LL_CACHE=$scratch/own-cache
			spirv2ll exec -- ./vulkan order step.spv
			spirv2ll exec --cpu "$(uname -m | tr _ -)" --dump dump -- ./vulkan order step.spv
			find own-cache -type f -size +1 | wc -l
			grep -c -e --cpu dump/main*/run
			spirv2ll exec --cpu z80 true 2>complaint || grep -c "z80 is not one that this machine runs" complaint`, "2\n1\n1\n")
	},
	"exec --profile and --dump": func(i installation) {
		i.expect(prepareVulkan+`spirv2ll exec --profile trace.json --dump dump -- ./vulkan order step.spv 2>&1 | awk '/step.comp / { print $1, $2 }'
			grep -o '"cat":"[a-z]*"' trace.json | sort | uniq -c | awk '{ print $1, $2 }'
			dump/main*/run --print 0:0 | cut -d" " -f1-9`, "main@step.comp 2\n1 \"cat\":\"compile\"\n2 \"cat\":\"dispatch\"\n1 1 1 1 1 1 1 1 0\n")
		i.expect(`cd "$scratch"; spirv2ll exec --dump dump -- /usr/bin/python3 -W ignore - <<'END'`+racingClient+`END
			dump/k-1/run --threads 1 --print 0=i32`, "7 0\n")
		i.expect(`cd "$scratch"; timeout -s KILL 60 spirv2ll exec --profile cut.json -- sh -c 'kill $PPID; exec sleep 50' 2>/dev/null || grep -c traceEvents cut.json`, "1\n")
	},
	"PyOpenCL and CLBlast": func(i installation) {
		i.expect(`spirv2ll exec -- /usr/bin/python3 -W ignore - <<'END'`+pythonClient+"END", "True True True\n")
	},
}

const preparePython = `python=$(realpath ../../python); cd "$scratch"
	export PYTHONDONTWRITEBYTECODE=1
	/usr/bin/python3 -m venv --system-site-packages --without-pip venv
	pip() { venv/bin/python -m pip --disable-pip-version-check --no-cache-dir "$@"; }
`

const prepareVulkan = `cp testdata/* "$scratch" -R; cd "$scratch"
	` + compileC + `vulkan.c -lvulkan -o vulkan
	for name in mix step; do glslang --quiet -V -g --target-env vulkan1.2 $name.comp -o $name.spv; done
	`

const racingClient = `
import numpy as np, pyopencl as cl
from pyopencl import array
queue = cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices()))
program = cl.Program(queue.context, "kernel void k(global int *out, int n) {\n *out = n; }").build()
program.k(queue, (2,), (1,), array.to_device(queue, np.zeros(2, np.int32)).data, np.int32(7)).wait()
`

const pythonClient = `
import ctypes as c, numpy as np, pyopencl as cl
from pyopencl import array
queue = cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices()))
a = np.random.default_rng(1).integers(0, 9, (67, 67)).astype(np.float32)
on_device, product = array.to_device(queue, a), array.zeros(queue, a.shape, np.float32)
pointer = lambda x: c.c_void_p(x.int_ptr)
n, zero, rows, plain = c.c_size_t(67), c.c_size_t(0), 101, 111
c.CDLL("libclblast.so.1").CLBlastSgemm(rows, plain, plain, n, n, n, c.c_float(1), pointer(on_device.data), zero, n,
    pointer(on_device.data), zero, n, c.c_float(0), pointer(product.data), zero, n, c.byref(pointer(queue)), None)
print((product.get() == a @ a).all(), array.sum(on_device).get() == a.sum(), ((2 * on_device + 1).get() == 2 * a + 1).all())
`

func TestInstallation(t *testing.T) {
	prefix := t.TempDir()
	installation{t, prefix, t.TempDir()}.shell(`../../tools/install "$prefix"`)
	for name, use := range uses {
		t.Run(name, func(t *testing.T) { use(installation{t, prefix, t.TempDir()}) })
	}
}
