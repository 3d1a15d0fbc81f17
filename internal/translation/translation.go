// Package translation is the step from public options to the pipeline that the
// root package, native and compute share.
package translation

import (
	"context"
	"encoding/json"

	"github.com/spirv2ll/spirv2ll/internal/pipeline"
	"github.com/spirv2ll/spirv2ll/llvmgen"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// Optimization is a level of optimisation whose zero value is the default.
type Optimization uint8

// The levels.
const (
	optimizeDefault Optimization = iota
	O0
	O1
	O2
	O3
)

// OptLevel returns the number after -O. As a method it would be public, through the root package's alias.
func OptLevel(o Optimization) int {
	if o == optimizeDefault {
		o = O2
	}
	return int(o - O0)
}

// Options has the fields of the root package's Options, which converts to it.
type Options struct {
	Target          pipeline.Target
	CPU, Triple     string
	LLVMVersion     int
	Entry           string
	Specs           []spirv.SpecValue
	OpenSpecs       bool
	Barrier         pipeline.Barrier
	Lanes           int
	Local           [3]uint32
	NoGlobalOffset  bool
	SmallBuffers    bool
	Bounds          pipeline.Bounds
	SymbolPrefix    string
	EmbedProperties bool
	Debug           bool
	Optimization    Optimization
	Remarks         func(pipeline.Remark)
	AfterPass       func(pass string, m *llvmgen.Module)
}

type vectorBitsKey struct{}

// WithVectorBits has CPU code shaped for registers of a width, whatever the
// processor, so that tests reach the paths for machines that they lack. The
// cache of kernels does not know of it.
func WithVectorBits(ctx context.Context, bits int) context.Context {
	return context.WithValue(ctx, vectorBitsKey{}, bits)
}

// Compile checks the options and runs the pipeline.
func Compile(ctx context.Context, m *spirv.Module, o Options) (_ *pipeline.Result, err error) {
	if err := o.Check(); err != nil {
		return nil, err
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	defer pipeline.Recover(&err)
	vectorBits, _ := ctx.Value(vectorBitsKey{}).(int)
	result, err := pipeline.Compile(m, pipeline.Options{
		Target: o.Target, CPU: o.CPU, Triple: o.Triple, VectorBits: vectorBits, LLVMVersion: o.LLVMVersion, Entry: o.Entry,
		Specs: o.Specs, OpenSpecs: o.OpenSpecs, Barrier: o.Barrier, Lanes: o.Lanes, Local: FullSize(o.Local),
		NoGlobalOffset: o.NoGlobalOffset, SmallBuffers: o.SmallBuffers, Bounds: o.Bounds, SymbolPrefix: o.SymbolPrefix, Debug: o.Debug,
		OptLevel: OptLevel(o.Optimization), Remarks: o.Remarks, AfterPass: o.AfterPass,
	})
	if err == nil && o.Target == pipeline.CPU {
		nameAfterMembers(result.Kernels, m, &o)
		addInfo(result, &o)
	}
	if err == nil && o.EmbedProperties {
		err = embedProperties(result.Module, m, &o)
	}
	if err != nil {
		return nil, err
	}
	return result, ctx.Err()
}

func embedProperties(ir *llvmgen.Module, m *spirv.Module, o *Options) error {
	properties, err := m.Reflect(spirv.ReflectOptions{Entry: o.Entry, Specs: o.Specs})
	if err != nil {
		return err
	}
	text, err := json.Marshal(properties)
	ir.Metadata = append(ir.Metadata, llvmgen.NamedNode{
		Name: "spirv2ll.properties", Node: llvmgen.Tuple(llvmgen.Tuple(llvmgen.StringNode(string(text)))),
	})
	return err
}

// FullSize fills in the dimensions that a workgroup size leaves out.
func FullSize(local [3]uint32) [3]uint32 {
	if local == [3]uint32{} {
		return local
	}
	return [3]uint32{max(local[0], 1), max(local[1], 1), max(local[2], 1)}
}
