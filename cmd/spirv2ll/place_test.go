package main

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
)

func TestPlacesAreInTheLinkedFile(t *testing.T) {
	s := newSandbox(t)
	s.write("main.cl", []byte("int pick(global int *, int);\nkernel void k(global int *p) { p[0] = pick(p, p[get_global_id(0)]); }"))
	s.write("lib.cl", []byte("int pick(global int *p, int i) {\n\n  return p[i];\n}"))
	const launch = " --groups 1 --local 16 --arg i32:99+zero:60"
	s.expect("run main.cl --link lib.cl --check"+launch, statusFailed, "spirv2ll: lib.cl:3: out of range")

	// The last load is that of p[i].
	listing := s.expect("dis lib.cl", 0, "")
	line := strings.Count(listing[:strings.LastIndex(listing, "OpLoad")], "\n") + 1
	s.write("lib.spvasm", []byte(listing))
	s.prints("as lib.spvasm -o lib.spv", "")
	s.prints("as main.cl -o main.spv", "")
	word := bytes.LastIndex(s.read("lib.spv"), []byte{61, 0, 6, 0}) / 4
	s.expect("run main.spv --link lib.spvasm --check"+launch, statusFailed, fmt.Sprintf("spirv2ll: lib.spvasm:%d: out of range", line))
	s.expect("run main.spv --link lib.spv --check"+launch, statusFailed, fmt.Sprintf("spirv2ll: lib.spv: word %d: out of range", word))
	s.expect("main.spv --link lib.spvasm --target cpu --lanes 8 --remarks", 0, fmt.Sprintf("lib.spvasm:%d: remark", line))

	s.write("lib.spvasm", []byte(strings.Replace(listing, "OpReturnValue", "%saved = OpSaveMemoryINTEL %uint OpReturnValue", 1)))
	for _, command := range []string{"run main.spv --link lib.spvasm" + launch, "main.spv --link lib.spvasm"} {
		s.expect(command, statusFailed, fmt.Sprintf("lib.spvasm, line %d,", line+1))
	}
}
