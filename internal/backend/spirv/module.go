package spirv

import (
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/ir"
	"github.com/spirv2ll/spirv2ll/lower"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// preamble is what a module says of itself before its types.
type preamble struct {
	memoryModel, source []uint32
	capabilities        []spirv.Capability
	extensions          []string // of OpenCL C
}

func readPreamble(m *spirv.Module) *preamble {
	p := new(preamble)
	for i := range m.Instructions {
		switch in := &m.Instructions[i]; in.Op {
		case spirv.OpMemoryModel:
			p.memoryModel = in.Operands
		case spirv.OpSource:
			p.source = in.Operands[:2]
		case spirv.OpCapability:
			p.capabilities = append(p.capabilities, spirv.Capability(in.Operands[0]))
		case spirv.OpSourceExtension:
			name, _ := spirv.DecodeString(in.Operands)
			p.extensions = append(p.extensions, name)
		case spirv.OpFunction:
			return p
		}
	}
	return p
}

func numberTuple(m *ir.Module, t *ir.Type, words ...uint32) ir.Node {
	items := make([]ir.Node, len(words))
	for i, word := range words {
		items[i].Value = m.Const(t, uint64(word))
	}
	return ir.Tuple(items...)
}

func stringTuple(texts []string) ir.Node {
	items := make([]ir.Node, len(texts))
	for i, text := range texts {
		items[i] = ir.StringNode(text)
	}
	return ir.Tuple(items...)
}

// describeKernelModule adds the named metadata that OpenCL's tools read.
func describeKernelModule(p *lower.Program) {
	m, facts := p.Module, readPreamble(p.Source)
	add := func(name string, items ...ir.Node) {
		m.Metadata = append(m.Metadata, ir.NamedNode{Name: name, Node: ir.Tuple(items...)})
	}
	var modes []ir.Node
	contracts := true
	for _, e := range p.Entries {
		for _, mode := range e.Modes {
			if _, isAttached := attachedModes[mode.Mode]; !isAttached {
				words := numberTuple(m, ir.I32, append([]uint32{uint32(literalForm(mode.Mode))}, mode.Operands...)...)
				modes = append(modes, ir.Tuple(append([]ir.Node{{Value: e.Func.Address}}, words.Items...)...))
			}
			contracts = contracts && mode.Mode != spirv.ExecutionModeContractionOff
		}
	}
	if len(modes) > 0 {
		add("spirv.ExecutionMode", modes...)
	}
	add("spirv.MemoryModel", numberTuple(m, ir.I32, facts.memoryModel...))
	if contracts {
		add("opencl.enable.FP_CONTRACT")
	}
	if facts.source != nil {
		add("spirv.Source", numberTuple(m, ir.I32, facts.source...))
		version, spir := numberTuple(m, ir.I32, facts.source[1]/100000, facts.source[1]/1000%100), []uint32{2, 0}
		const openCL12 = 102000
		if facts.source[1] <= openCL12 {
			spir = []uint32{1, 2}
		}
		switch spirv.SourceLanguage(facts.source[0]) {
		case spirv.SourceLanguageCPP_for_OpenCL: // version 1.0 builds on OpenCL C 2.0, and the next on 3.0
			const first = 100000
			base := []uint32{3, 0}
			if facts.source[1] == first {
				base[0] = 2
			}
			add("opencl.spir.version", numberTuple(m, ir.I32, spir...))
			add("opencl.cxx.version", version)
			add("opencl.ocl.version", numberTuple(m, ir.I32, base...))
		case spirv.SourceLanguageOpenCL_C, spirv.SourceLanguageOpenCL_CPP:
			add("opencl.spir.version", numberTuple(m, ir.I32, spir...))
			add("opencl.ocl.version", version)
		}
	}
	add("opencl.used.extensions", stringTuple(facts.used(usedExtensions, facts.extensions)))
	add("opencl.used.optional.core.features", stringTuple(facts.used(usedFeatures, nil)))
	add("spirv.Generator", numberTuple(m, ir.I16, p.Source.Generator>>16, p.Source.Generator&0xffff))
}

// literalForm returns the mode that takes as literals what this one takes as ids.
func literalForm(mode spirv.ExecutionMode) spirv.ExecutionMode {
	if mode == spirv.ExecutionModeSubgroupsPerWorkgroupId {
		return spirv.ExecutionModeSubgroupsPerWorkgroup
	}
	return mode
}

var (
	usedExtensions = map[spirv.Capability]string{
		spirv.CapabilityFloat16: "cl_khr_fp16", spirv.CapabilityGroups: "cl_khr_subgroups",
		spirv.CapabilityInt64Atomics: "cl_khr_int64_extended_atomics", spirv.CapabilityImageMipmap: "cl_khr_mipmap_image_writes",
		spirv.CapabilityBitInstructions: "cl_khr_extended_bit_ops",
	}
	usedFeatures = map[spirv.Capability]string{spirv.CapabilityFloat64: "cl_doubles", spirv.CapabilityImageBasic: "cl_images"}
)

// used returns the names that the module's capabilities stand for, sorted in with others.
func (p *preamble) used(names map[spirv.Capability]string, others []string) []string {
	for _, capability := range p.capabilities {
		if name, ok := names[capability]; ok {
			others = append(others, name)
		}
	}
	slices.Sort(others)
	return slices.Compact(others)
}
