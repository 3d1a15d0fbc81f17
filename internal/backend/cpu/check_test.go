package cpu_test

import (
	"bytes"
	"errors"
	"testing"

	"github.com/spirv2ll/spirv2ll"
	"github.com/spirv2ll/spirv2ll/compute"
)

func TestChecks(t *testing.T) {
	const subgroups = "#use KHR_shader_subgroup_basic\nshared uint tile[256]; main:"
	for _, c := range []struct {
		program
		// The line with the fault has the comment "here". A kind of 0 is no fault.
		kind              compute.FindingKind
		group, invocation uint32
	}{
		{program{name: "past a buffer", both: "uint x = 1;\nx = src[i + 4050]; // here\ndst[i] = x;"}, compute.OutOfRange, 1, 6},
		{program{name: "before a buffer", both: "int k = 0; if (i == 44) k = -1;\nif (i >= 40) dst[k] = 1; // here\n"}, compute.OutOfRange, 1, 4},
		{program{name: "past a private array", both: "uint own[3]; own[0] = 1;\nown[lid / 13] = 2; // here\ndst[i] = own[0];"}, compute.OutOfRange, 0, 39},
		{program{name: "at a constant place", both: "uint own[3], k = 3; own[0] = 1;\nown[k] = 2; // here\ndst[i] = own[0];"}, compute.OutOfRange, 0, 0},
		{inBothFlavours(program{name: "a barrier after a return", both: "if (i > 70) return;\nbarrier(); // here\n"}), compute.DivergentBarrier, 1, 0},
		{inBothFlavours(program{name: "a barrier in each arm", both: "if (lid < 32) {\nbarrier(); // here\n} else { barrier(); }"}), compute.DivergentBarrier, 0, 0},
		{inBothFlavours(program{name: "an unwritten element", both: "tile[lid] = 1; barrier();\ndst[i] = tile[lid + 1]; // here\n"}), compute.UnwrittenRead, 0, 39},
		{inBothFlavours(program{name: "written only by another workgroup", both: "if (i < 40) tile[lid] = 1; barrier();\ndst[i] = tile[lid]; // here\n"}), compute.UnwrittenRead, 1, 0},
		{inBothFlavours(program{name: "a read after a write", both: "tile[lid] = 1;\nif (lid == 37) dst[i] = tile[2]; // here\n"}), compute.Race, 0, 37},
		{inBothFlavours(program{name: "a write after reads", both: "tile[lid] = 1; barrier(); dst[i] = tile[39];\nif (lid == 39) tile[39] = 2; // here\n"}), compute.Race, 0, 39},
		{inBothFlavours(program{name: "in order", both: "tile[lid] = 1; barrier(); dst[i] = tile[39]; barrier(); tile[39 - lid] += 2;"}), 0, 0, 0},
		{inBothFlavours(program{name: "writes in one instruction", both: "\nif (lid < 2) tile[0] = lid; // here\n"}), compute.Race, 0, 0},
		{inBothFlavours(program{name: "a write after reads in one instruction", both: "tile[lid] = 1; barrier(); if (lid < 2) dst[i] = tile[0];\nif (lid == 1) tile[0] = 2; // here\n"}), compute.Race, 0, 1},
		{inBothFlavours(program{name: "two workgroups write a word", both: "\ndst[lid] = i; // here\n"}), compute.BufferRace, 1, 0},
		{inBothFlavours(program{name: "a workgroup reads another's word", both: "if (i == 3) dst[0] = 1;\nif (i == 47) dst[1] = dst[0]; // here\n"}), compute.BufferRace, 1, 7},
		{inBothFlavours(program{name: "a write after both have read", both: "uint x = dst[0];\nif (i == 47) dst[0] = x + 1; // here\n"}), compute.BufferRace, 1, 7},
		{program{name: "workgroups share a word's bytes", opencl: "((global uchar *)dst)[i + 1] = 1;"}, 0, 0, 0},
		{program{name: "workgroups add atomically", glsl: "atomicAdd(dst[0], i);"}, 0, 0, 0},
		{program{name: "the last workgroup sums", opencl: "if (lid == 0) { dst[1 + i] = i; if (atomic_inc(dst) == 1) dst[99] = dst[1] + dst[41]; }"}, 0, 0, 0},
		{program{name: "atomics", glsl: "shared uint sum; main: if (lid == 0) sum = 0; barrier(); atomicAdd(sum, i); barrier(); dst[i] = sum;"}, 0, 0, 0},
		{program{name: "an atomic and a read", glsl: "shared uint sum; main: if (lid == 0) sum = 0; barrier(); atomicAdd(sum, i);\nif (lid == 39) dst[i] = sum; // here\n"}, compute.Race, 0, 39},
		{program{name: "neighbouring bytes", opencl: "local uchar own[40]; own[lid] = 1; dst[i] = own[lid];"}, 0, 0, 0},
		{program{name: "within a subgroup", glsl: subgroups + "tile[lid] = 1; subgroupBarrier(); dst[i] = tile[lid ^ 1];"}, 0, 0, 0},
		{program{name: "across subgroups", glsl: subgroups + "tile[lid] = 1; subgroupBarrier();\nif (lid == 33) dst[i] = tile[0]; // here\n"}, compute.Race, 0, 33},
	} {
		c.local = 40
		for _, source := range c.sources() {
			t.Run(c.name+"/"+source.language, func(t *testing.T) {
				source.hasLines = true
				kernel := c.compile(t, source.compile(t), configuration{vectorBits: 256, bounds: spirv2ll.BoundsChecked})
				err := dispatch(t, kernel, 2, make([]uint32, words), make([]uint32, words), parameters{})
				found, _ := errors.AsType[*compute.CheckError](err)
				if c.kind == 0 && err == nil {
					return
				}
				if found == nil || len(found.Findings) != 1 {
					t.Fatalf("got %v", err)
				}
				before, _, _ := bytes.Cut(source.text, []byte("// here"))
				if f := found.Findings[0]; f.Kind != c.kind || f.Line != bytes.Count(before, []byte("\n"))+1 || f.Group[0] != c.group || f.Invocation[0] != c.invocation {
					t.Errorf("got %v", f)
				}
			})
		}
	}
}
