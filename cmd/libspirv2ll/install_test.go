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
	"the C API": func(i installation) {
		i.expect(compileC+`testdata/api.c $(pkg-config --cflags --libs spirv2ll) -o "$scratch/api"
			glslang --quiet -V testdata/scale.comp -o "$scratch/scale.spv"
			spirv2ll link testdata/count.cl -o "$scratch/count.spv"
			LD_LIBRARY_PATH=$prefix/lib "$scratch/api" "$scratch/scale.spv" "$scratch/count.spv"`, "")
	},
	"C++ through CMake, beside a kernel's header": func(i installation) {
		i.expect(`cp -R testdata/cmake "$scratch"
			spirv2ll testdata/scale.comp -o "$scratch/cmake/scale.h"
			cd "$scratch/cmake"
			cmake -B build "-DCMAKE_PREFIX_PATH=$prefix" >/dev/null
			cmake --build build >/dev/null
			build/user`, "malformed\n")
	},
	"exec": func(i installation) {
		i.expect(`spirv2ll exec -- sh -c 'exit 7' || echo $?; spirv2ll exec no-such-program 2>/dev/null || echo $?`, "7\n127\n")
		i.expect(`spirv2ll doctor | grep -c libspirv2ll.so`, "2\n")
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
	"no compiler": func(i installation) {
		i.expect(compileC+`testdata/host.c -lOpenCL -lm -o "$scratch/host"
			(spirv2ll exec -- env PATH= "$scratch/host" || true) 2>&1 | grep -c 'apt install clang'
			(spirv2ll exec -- env SPIRV2LL_LLVM=/no/such.so "$scratch/host" || true) 2>&1 | grep -c 'no usable libLLVM'`, "1\n1\n")
	},
	"PyOpenCL and CLBlast": func(i installation) {
		i.expect(`spirv2ll exec -- /usr/bin/python3 -W ignore - <<'END'`+pythonClient+"END", "True True True\n")
	},
}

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
