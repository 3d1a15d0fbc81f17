package vulkan

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/spirv2ll/spirv2ll/internal/engine"
	"github.com/spirv2ll/spirv2ll/internal/host/cfunc"
	"github.com/spirv2ll/spirv2ll/internal/observe"
	"github.com/spirv2ll/spirv2ll/internal/vulkan/vk"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// ShaderModule is read when a pipeline first needs it.
type ShaderModule struct{ read func() (*shader, error) }

func CreateShaderModule(_ *Device, info *vk.ShaderModuleCreateInfo, _ allocator, result *vk.Handle) error {
	code := slices.Clone(cfunc.Bytes(uintptr(info.PCode), uintptr(info.CodeSize)))
	return publish(&ShaderModule{sync.OnceValues(func() (*shader, error) { return newShader(code) })}, result)
}

func DestroyShaderModule(_ *Device, h vk.Handle, _ allocator) { h.Free() }

// shader is what the pipelines of a module share.
type shader struct {
	code         []byte
	module       *spirv.Module
	seesSubgroup bool
	// specs counts the constants of each SpecId. open counts those that size nothing, and choose no instruction's meaning.
	specs map[string]int
	open  func() map[string]int
	// families has a func() bool for each, which says whether all its pipelines would pass their vetting.
	families sync.Map
}

// family is the pipelines of a shader that differ only in open constants.
type family struct {
	entry engine.Entry
	lanes int
	specs string
}

func newShader(code []byte) (*shader, error) {
	m, err := spirv.Decode(code)
	if err != nil {
		return nil, err
	}
	if err := m.Check(); err != nil {
		return nil, err
	}
	return &shader{code: code, module: m, seesSubgroup: seesSubgroup(m), specs: specIDs(m), open: sync.OnceValue(func() map[string]int {
		general, err := m.Specialize(nil, true)
		if err != nil {
			return nil
		}
		return specIDs(general)
	})}, nil
}

// isVetted reports whether a pipeline needs no vetting of its own. From the second of a family
// on, the shader is vetted once with its open constants left unknown, which covers all their values.
func (s *shader) isVetted(config engine.Config, entry engine.Entry) bool {
	config.Specs = slices.DeleteFunc(slices.Clone(config.Specs), func(v spirv.SpecValue) bool { return s.open()[v.Key] == s.specs[v.Key] })
	config.OpenSpecs = true
	passes, isLater := s.families.LoadOrStore(family{entry, config.Lanes, fmt.Sprint(config.Specs)}, sync.OnceValue(func() bool {
		_, err := observe.NewProgram(s.code, config).Vet(context.Background(), entry)
		return err == nil
	}))
	return isLater && passes.(func() bool)()
}

func specIDs(m *spirv.Module) map[string]int {
	ids := map[string]int{}
	for _, in := range m.Instructions {
		if in.Op == spirv.OpFunction {
			break
		}
		if in.Op == spirv.OpDecorate && spirv.Decoration(in.Operands[1]) == spirv.DecorationSpecId {
			ids[strconv.FormatUint(uint64(in.Operands[2]), 10)]++
		}
	}
	return ids
}

// specsOf leaves out the values that the module has no constant for, as Vulkan asks.
func (s *shader) specsOf(info *vk.SpecializationInfo) (specs []spirv.SpecValue) {
	if info == nil {
		return nil
	}
	for _, e := range info.PMapEntries.Slice(info.MapEntryCount) {
		if key := strconv.FormatUint(uint64(e.ConstantID), 10); s.specs[key] > 0 {
			var bits [8]byte
			copy(bits[:], cfunc.Bytes(uintptr(info.PData)+uintptr(e.Offset), uintptr(e.Size)))
			specs = append(specs, spirv.SpecValue{Key: key, Type: spirv.SpecBits, Value: strconv.FormatUint(binary.LittleEndian.Uint64(bits[:]), 10)})
		}
	}
	return specs
}

func seesSubgroup(m *spirv.Module) bool {
	return slices.ContainsFunc(m.Instructions, func(in spirv.Instruction) bool {
		if in.Op != spirv.OpCapability {
			return in.Op == spirv.OpControlBarrier && !isConstant(m, in.Operands[0], uint32(spirv.ScopeWorkgroup))
		}
		name := spirv.Capability(in.Operands[0]).String()
		return strings.Contains(strings.ToLower(name), "group") && !strings.HasPrefix(name, "Workgroup") || strings.Contains(name, "Cooperative")
	})
}

func isConstant(m *spirv.Module, id, value uint32) bool {
	i := slices.IndexFunc(m.Instructions, func(in spirv.Instruction) bool { return in.Result == spirv.ID(id) })
	return m.Instructions[i].Op == spirv.OpConstant && m.Instructions[i].Operands[0] == value
}
