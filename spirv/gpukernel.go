package spirv

import (
	"slices"
	"strings"
)

// GPUKernel is how to launch an entry point that was translated for nvptx or amdgpu. Both have the same parameters.
type GPUKernel struct {
	Symbol     string         `json:"symbol"`
	Parameters []GPUParameter `json:"parameters,omitempty"`
	// DynamicShared says that the kernel uses workgroup memory that the launch sizes.
	DynamicShared bool `json:"dynamic_shared,omitempty"`
}

// GPUParameterKind says what a [GPUParameter] holds.
type GPUParameterKind string

// The kinds of parameter. docs/gpu.md describes them.
const (
	GPUAddress         GPUParameterKind = "address"
	GPUBufferBytes     GPUParameterKind = "buffer_bytes"
	GPUDescriptors     GPUParameterKind = "descriptors"
	GPUDescriptorCount GPUParameterKind = "descriptor_count"
	GPUImage           GPUParameterKind = "image"
	GPUSampler         GPUParameterKind = "sampler"
	GPUHandles         GPUParameterKind = "handles"
	GPUPushConstants   GPUParameterKind = "push_constants"
	GPUValue           GPUParameterKind = "value"
	GPUWorkgroupOffset GPUParameterKind = "workgroup_offset"
)

// GPUParameter is one parameter of a [GPUKernel].
type GPUParameter struct {
	Kind GPUParameterKind `json:"kind"`
	Name string           `json:"name,omitempty"`
	// Offset and Size place it in a block of all the parameters.
	Offset uint64 `json:"offset"`
	Size   uint64 `json:"size"`
	// Alignment is what Offset is a multiple of.
	Alignment uint64 `json:"alignment"`
	// Set and Binding are those of a shader's resource.
	Set     *uint32 `json:"set,omitempty"`
	Binding *uint32 `json:"binding,omitempty"`
}

// gpuKernel lays out e's parameters. It returns nil if e is not a compute entry point, or needs a handle other than an image or a sampler.
func gpuKernel(e *EntryPoint, sharesDynamic bool) *GPUKernel {
	if !e.IsDispatchable() {
		return nil
	}
	k := &GPUKernel{Symbol: gpuSymbol(e.Name), DynamicShared: sharesDynamic}
	for _, a := range e.Arguments {
		switch t := a.Type; {
		case t.Kind == DataImage:
			k.add(GPUParameter{Kind: GPUImage, Name: a.Name, Size: 8, Alignment: 8})
		case t.Kind == DataOpaque && t.Name == "Sampler":
			k.add(GPUParameter{Kind: GPUSampler, Name: a.Name, Size: 8, Alignment: 8})
		case t.Kind == DataOpaque:
			return nil
		case t.Kind != DataPointer:
			k.add(GPUParameter{Kind: GPUValue, Name: a.Name, Size: t.Size, Alignment: max(t.alignment, 1)})
		case t.StorageClass == StorageClassWorkgroup.String():
			k.DynamicShared = true
			k.add(GPUParameter{Kind: GPUWorkgroupOffset, Name: a.Name, Size: 4, Alignment: 4})
		default:
			k.add(GPUParameter{Kind: GPUAddress, Name: a.Name, Size: 8, Alignment: 8})
		}
	}
	for rest := e.Bindings; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].Set == rest[0].Set && rest[n].Binding == rest[0].Binding {
			n++
		}
		if !k.addBinding(rest[:n]) {
			return nil
		}
		rest = rest[n:]
	}
	if len(e.PushConstants) > 0 {
		block := GPUParameter{Kind: GPUPushConstants, Name: e.PushConstants[0].Name, Size: 1, Alignment: 16}
		for _, v := range e.PushConstants {
			block.Size = max(block.Size, v.Type.Size)
		}
		k.add(block)
	}
	return k
}

// addBinding adds the parameters that the variables of one binding share. It reports false if one has none.
func (k *GPUKernel) addBinding(aliases []Binding) bool {
	var buffers, handles []Binding
	var hasImage, hasSampler bool
	for _, b := range aliases {
		switch b.Kind {
		case BindingStorageBuffer, BindingUniformBuffer:
			buffers = append(buffers, b)
		case BindingInputAttachment, BindingAccelerationStructure, BindingOther:
			return false
		default:
			handles = append(handles, b)
			hasImage = hasImage || b.Kind != BindingSampler
			hasSampler = hasSampler || b.Kind == BindingSampler || b.Kind == BindingCombinedImageSampler
		}
	}
	add := func(b Binding, kinds ...GPUParameterKind) {
		for _, kind := range kinds {
			k.add(GPUParameter{Kind: kind, Name: b.Name, Size: 8, Alignment: 8, Set: &b.Set, Binding: &b.Binding})
		}
	}
	isArray := func(b Binding) bool { return b.Count != 1 }
	switch {
	case slices.ContainsFunc(buffers, isArray):
		add(buffers[0], GPUDescriptors, GPUDescriptorCount)
	case len(buffers) > 0:
		add(buffers[0], GPUAddress, GPUBufferBytes)
	}
	switch {
	case slices.ContainsFunc(handles, isArray):
		add(handles[0], GPUHandles, GPUDescriptorCount)
	case hasImage && hasSampler:
		add(handles[0], GPUImage, GPUSampler)
	case hasImage:
		add(handles[0], GPUImage)
	case hasSampler:
		add(handles[0], GPUSampler)
	}
	return true
}

// isSizedAtLaunch reports whether a variable is an extern __shared__ array, whatever length its type has.
func (r *reflector) isSizedAtLaunch(variable *Instruction) bool {
	return StorageClass(variable.Operands[0]) == StorageClassWorkgroup && slices.ContainsFunc(r.notes.of(variable.Result), func(words []uint32) bool {
		return Decoration(words[0]) == DecorationLinkageAttributes && LinkageType(words[len(words)-1]) == LinkageTypeImport
	})
}

func (k *GPUKernel) add(p GPUParameter) {
	if n := len(k.Parameters); n > 0 {
		p.Offset = alignUp(k.Parameters[n-1].Offset+k.Parameters[n-1].Size, p.Alignment)
	}
	k.Parameters = append(k.Parameters, p)
}

// gpuSymbol makes a name an identifier of PTX.
func gpuSymbol(name string) string {
	symbol := strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' {
			return r
		}
		return '_'
	}, name)
	if symbol == "" || symbol == "_" || symbol[0] <= '9' {
		return "kernel_" + symbol
	}
	return symbol
}
