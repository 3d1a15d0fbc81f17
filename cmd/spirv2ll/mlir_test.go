package main

import (
	"strings"
	"testing"
)

func TestAGPUModuleWithBarriersRuns(t *testing.T) {
	s := newSandbox(t)
	s.shell(`mlir-opt-22 scan.mlir --convert-gpu-to-spirv -o beside.mlir
		mlir-opt-22 beside.mlir --spirv-lower-abi-attrs --spirv-update-vce --emit-bytecode -o bytecode
		mlir-opt-22 scan.mlir --spirv-attach-target='ver=v1.3 caps=Shader exts=SPV_KHR_storage_buffer_storage_class' --convert-gpu-to-spirv -o attached.mlir
		mlir-opt-22 scan.mlir --test-convert-to-spirv='convert-gpu-modules=true nest-in-gpu-module=true' -o nested.mlir`)
	for _, input := range []string{"beside.mlir", "bytecode", "attached.mlir", "nested.mlir"} {
		s.prints("run "+input+" --entry scan --groups 2 --bind 0:0=u32:1,2,3,4,5,6,7,8,1,1,1,1,1,1,1,1 --print 0:0", "1 3 6 10 15 21 28 36 1 2 3 4 5 6 7 8\n")
	}
	s.prints("run beside.mlir --entry square --groups 1 --bind 0:0=u32:1,2,3,4,5,6,7,8 --print 0:0", "1 4 9 16 25 36 49 64\n")
	s.expect("scan.mlir", statusFailed, "run mlir-opt --convert-gpu-to-spirv first")
}

const mlirLibrary = `spirv.module Logical GLSL450 REQUIRES {
  spirv.func @twice(%x: i32) -> i32 "None" {
    %y = spirv.IAdd %x, %x : i32
    spirv.ReturnValue %y : i32
  }
}`

func TestTheSPIRVDialectBecomesTheLLVMDialect(t *testing.T) {
	s := newSandbox(t)
	complete := strings.Replace(mlirLibrary, "REQUIRES", "requires #spirv.vce<v1.0, [Shader], []>", 1)
	s.write("complete.mlir", []byte(complete))
	s.write("bare.MLIR", []byte(strings.Replace(mlirLibrary, "REQUIRES", "", 1)))
	s.write("wrong.mlir", []byte(strings.Replace(complete, "IAdd", "Add", 1)))
	s.write("main.c", []byte("int twice(int);\nint main(void) { return twice(21) != 42; }"))
	s.shell(`for input in complete.mlir bare.MLIR -; do
			spirv2ll $input --emit mlir < complete.mlir | mlir-translate-22 --mlir-to-llvmir > twice.ll
			sed -i 's/spir_func//' twice.ll; clang-22 -w main.c twice.ll; ./a.out
		done`)
	s.expect("wrong.mlir", statusFailed, "wrong.mlir:3:10: error")

	s.env = append(s.env, "SPIRV2LL_MLIR_OPT=./absent")
	s.expect("complete.mlir", 0, "")
	s.expect("bare.MLIR", statusFailed, "SPIRV2LL_MLIR_OPT")
}

func TestMLIRRefusesWhatItCannotCarry(t *testing.T) {
	s := newSandbox(t)
	s.write("k.cl", []byte(`kernel void k(int n) { printf("%d", n); }`))
	s.expect("k.cl --target amdgpu -o k.mlir", 1, "MLIR cannot carry llvm.printf.fmts")
}
