// Package graph runs and compiles several kernels as one program.
//
// A [Graph] comes from a file, by [Load], or is built in Go, from [New].
// [Compile] makes a [Program] of it that runs on this machine, [Build] makes
// code for other hosts, and [Tune] trades accuracy for speed. docs/graph.md
// describes the format and what is optimised.
//
// Kernel code runs in this process, as it does under package compute. What it
// prints goes to standard output.
package graph

import (
	"path/filepath"

	"github.com/spirv2ll/spirv2ll/internal/graph/plan"
	"github.com/spirv2ll/spirv2ll/internal/graph/source"
	"github.com/spirv2ll/spirv2ll/internal/strictjson"
)

// graphVersion is the newest version of the graph file.
const graphVersion = 2

// maxFileBytes is the size of the largest graph file.
const maxFileBytes = 64 << 20

// Graph is a dataflow graph. Its JSON form is the graph file.
type Graph struct {
	// Version is that of the file's format. [New] sets it.
	Version int                 `json:"version"`
	Buffers map[string]Buffer   `json:"buffers,omitempty"`
	Graphs  map[string]Subgraph `json:"graphs,omitempty"`
	Nodes   []Node              `json:"nodes,omitempty"`
	// InOrder has the nodes run as they are listed, as if each had After.
	InOrder bool `json:"in_order,omitempty" since:"2"`
	Settings
	// Dir is where relative paths start.
	Dir string `json:"-"`
}

// Settings say how nodes are compiled. Those of a graph, and of a node that stands for a subgraph, hold
// for all the nodes in it. A node's own come after them.
type Settings struct {
	// Defines, IncludeDirs, CompileOptions, Language and TargetEnv are as the command's -D, -I, --compile-options, -x and --target-env.
	Defines        map[string]string `json:"defines,omitempty" scalars:"text" since:"2"`
	IncludeDirs    []string          `json:"include_dirs,omitempty" since:"2"`
	CompileOptions []string          `json:"compile_options,omitempty" since:"2"`
	Language       string            `json:"language,omitempty" since:"2"`
	TargetEnv      string            `json:"target_env,omitempty" since:"2"`
	// SubgroupSize is 1, 4, 8, 16, 32 or 64, on the CPU.
	SubgroupSize int `json:"subgroup_size,omitempty" since:"2"`
}

// Buffer is an edge. One that is no input starts each run as zeros.
type Buffer struct {
	// Type is one of i8 to i64, u8 to u64, f16, f32 and f64. It and Shape may be left to an input's file.
	Type  string `json:"type,omitempty"`
	Shape []int  `json:"shape,omitempty"`
	// Elements stands in for both: the buffer has the type that its nodes declare, with so many elements in its run-time array.
	Elements int `json:"elements,omitempty" since:"2"`
	// Image makes it an image, of a format and a size such as "rgba8,640x480". An input's file may give the size.
	Image string `json:"image,omitempty" since:"2"`
	// Input makes the buffer an input, and says what it holds unless a run is
	// given it: a .npy, .json, .png or raw file, TYPE:V1,V2,... or "zero".
	Input string `json:"input,omitempty"`
	// Output makes the buffer an output. The command writes it to a file of this
	// name, which ends in .npy, .json, .png or .bin, or prints it if that is "-".
	Output string `json:"output,omitempty"`
	// Samples are further contents of an input, for tuning.
	Samples []string `json:"samples,omitempty"`
}

// Subgraph is a graph that nodes can stand for. Each such node has its own copy of the Buffers.
type Subgraph struct {
	Ports   map[string]Port   `json:"ports,omitempty"`
	Buffers map[string]Buffer `json:"buffers,omitempty"`
	Nodes   []Node            `json:"nodes,omitempty"`
	InOrder bool              `json:"in_order,omitempty" since:"2"`
}

// Port is a buffer or a constant that a subgraph takes. What it states is checked.
type Port struct {
	Type  string `json:"type,omitempty"`
	Shape []int  `json:"shape,omitempty"`
}

// Node is an entry point, which has a Module or Code, or else a subgraph.
type Node struct {
	Name string `json:"name"`
	// Graph is a key of [Graph.Graphs]. Such a node takes only Args, Target, After, Settings and a repeat.
	Graph string `json:"graph,omitempty"`
	// Module is a file of SPIR-V or a source, and Code is SPIR-V itself.
	Module string `json:"module,omitempty"`
	Code   []byte `json:"code,omitempty"`
	// Entry may be empty if the module has one entry point.
	Entry string `json:"entry,omitempty"`
	// Groups counts workgroups. Local is their size, if the module does not declare it.
	Groups []uint32 `json:"groups,omitempty"`
	Local  []uint32 `json:"local,omitempty"`
	// Indirect stands in for Groups. It names a buffer that has three u32 counts at IndirectOffset, in bytes, or is constants.
	Indirect       string `json:"indirect,omitempty" since:"2"`
	IndirectOffset int    `json:"indirect_offset,omitempty" since:"2"`
	// Spec sets specialization constants, by SpecId or name, to [TYPE:]VALUE.
	Spec map[string]string `json:"spec,omitempty" scalars:"text"`
	// Args binds each port to a buffer's name, to constants such as
	// "f32:1.5+u32:64", to JSON or a file of it, to "sampler:WORDS", "IMAGE+sampler:WORDS" or "local:BYTES". An entry point's ports go by name,
	// by SET:BINDING or by position; "push" is all of the push constants.
	Args map[string]string `json:"args,omitempty" json_since:"2"`
	// Target is "cpu", "nvptx" or "amdgpu", for [Build]. Empty is that of the node round it, or the CPU.
	Target string `json:"target,omitempty"`
	// After names nodes of the same graph that must run first.
	After []string `json:"after,omitempty"`
	// Cut makes a kernel of each part between the node's top-level barriers.
	Cut         bool          `json:"cut,omitempty"`
	Approximate Approximation `json:"approximate,omitzero"`
	// Repeat runs the node so many times in turn. After each round, every name in a
	// list of Swap means what the next one did, for this node's arguments.
	Repeat int        `json:"repeat,omitempty" since:"2"`
	Swap   [][]string `json:"swap,omitempty" since:"2"`
	// Counters are constants for its arguments, with a value for each round: "u32:0,8,16" or "u32:0,8,...".
	Counters map[string]string `json:"counters,omitempty" since:"2"`
	Settings
}

// Approximation trades a node's accuracy for speed. The zero value is exact.
// An option that finds nothing to change is an error.
type Approximation struct {
	// FastMath allows reciprocals, fused sums, and less care for NaN.
	FastMath bool `json:"fast_math,omitempty"`
	// MathDegree, from 2 to 5, is the number of terms in exp, log, pow, sin, cos and tanh.
	MathDegree int `json:"math_degree,omitempty"`
	// Half keeps the intermediate buffers of floats that the node writes in 16 bits.
	Half bool `json:"half,omitempty"`
	// Perforate runs every Nth iteration of a reduction loop, and Sample the first Nth of them. Sums are rescaled.
	Perforate int `json:"perforate,omitempty"`
	Sample    int `json:"sample,omitempty"`
}

// Error is a fault in a graph. Its fields are the JSON Path, the name of the
// Node if there is one, as in "layer1/dense", and the cause, Err.
type Error = plan.Error

// Load reads a graph file.
func Load(path string) (*Graph, error) {
	text, err := source.ReadFile(path, maxFileBytes)
	if err != nil {
		return nil, err
	}
	g, err := Parse(text)
	if err != nil {
		return nil, err
	}
	g.Dir = filepath.Dir(path)
	return g, nil
}

// Parse reads the text of a graph file. It checks only the form; what the graph
// means is checked when it is used.
func Parse(text []byte) (*Graph, error) {
	g := new(Graph)
	if err := strictjson.Decode(text, graphVersion, g); err != nil {
		return nil, fromJSON(err)
	}
	return g, nil
}

func fromJSON(err *strictjson.Error) error { return &Error{Path: string(err.Path), Err: err.Err} }
