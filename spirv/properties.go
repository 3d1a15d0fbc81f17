package spirv

import "slices"

// PropertiesVersion is the version of the JSON form of [Properties]. New fields do not change it.
const PropertiesVersion = 1

// Properties is what a host needs to know to use a module. docs/reflect.md describes its JSON form.
// Names of enumerants are the grammar's.
type Properties struct {
	Version         int            `json:"version"`
	SPIRVVersion    string         `json:"spirv_version"`
	AddressingModel string         `json:"addressing_model"`
	MemoryModel     string         `json:"memory_model"`
	Capabilities    []string       `json:"capabilities,omitempty"`
	Extensions      []string       `json:"extensions,omitempty"`
	EntryPoints     []EntryPoint   `json:"entry_points,omitempty"`
	SpecConstants   []SpecConstant `json:"spec_constants,omitempty"`
	Imports         []Symbol       `json:"imports,omitempty"`
	Exports         []Symbol       `json:"exports,omitempty"`
}

// EntryPoint is an entry point with the resources that its code reaches.
type EntryPoint struct {
	Name  string `json:"name"`
	Model string `json:"model"`
	Modes []Mode `json:"modes,omitempty"`
	// WorkgroupSize is all zeros when the module does not fix it.
	WorkgroupSize [3]uint32 `json:"workgroup_size,omitzero"`
	// WorkgroupBytes is the size of the Workgroup variables, without what a dispatch adds.
	WorkgroupBytes uint64 `json:"workgroup_bytes"`
	// Bindings are in order of set and binding.
	Bindings      []Binding  `json:"bindings,omitempty"`
	PushConstants []Variable `json:"push_constants,omitempty"`
	Arguments     []Argument `json:"arguments,omitempty"`
	Inputs        []Variable `json:"inputs,omitempty"`
	Outputs       []Variable `json:"outputs,omitempty"`
	// GPU is nil for an entry point that is not compute, or that uses images or other handles.
	GPU *GPUKernel `json:"gpu,omitempty"`
}

// IsStructor reports whether e is an Initializer or a Finalizer, which runs as the program starts or ends.
func (e *EntryPoint) IsStructor() bool {
	return slices.ContainsFunc(e.Modes, func(m Mode) bool {
		return m.Name == ExecutionModeInitializer.String() || m.Name == ExecutionModeFinalizer.String()
	})
}

// IsDispatchable reports whether e is a compute shader or a kernel that a caller can run.
func (e *EntryPoint) IsDispatchable() bool {
	return (e.Model == ExecutionModelGLCompute.String() || e.Model == ExecutionModelKernel.String()) && !e.IsStructor()
}

// Mode is an execution mode. An operand that is the id of a constant is given as that constant's value.
type Mode struct {
	Name     string   `json:"name"`
	Operands []string `json:"operands,omitempty"`
}

// Access says what a module's declarations allow it to do with a resource.
type Access string

// The kinds of access.
const (
	AccessNone      Access = "none"
	AccessRead      Access = "read"
	AccessWrite     Access = "write"
	AccessReadWrite Access = "read_write"
)

// BindingKind is a kind of descriptor.
type BindingKind string

// The kinds of descriptor.
const (
	BindingUniformBuffer         BindingKind = "uniform_buffer"
	BindingStorageBuffer         BindingKind = "storage_buffer"
	BindingSampler               BindingKind = "sampler"
	BindingSampledImage          BindingKind = "sampled_image"
	BindingCombinedImageSampler  BindingKind = "combined_image_sampler"
	BindingStorageImage          BindingKind = "storage_image"
	BindingUniformTexelBuffer    BindingKind = "uniform_texel_buffer"
	BindingStorageTexelBuffer    BindingKind = "storage_texel_buffer"
	BindingInputAttachment       BindingKind = "input_attachment"
	BindingAccelerationStructure BindingKind = "acceleration_structure"
	BindingOther                 BindingKind = "other"
)

// Binding is a variable with a descriptor set and a binding number. Several may share those.
type Binding struct {
	Set     uint32 `json:"set"`
	Binding uint32 `json:"binding"`
	// Name is the variable's, or else that of its block.
	Name   string      `json:"name,omitempty"`
	Kind   BindingKind `json:"kind"`
	Access Access      `json:"access"`
	// Count is the number of descriptors, or zero for an array with no fixed length.
	Count uint64 `json:"count"`
	// Type is that of one descriptor.
	Type *DataType `json:"type"`
}

// Variable is a block of push constants, or an input or output of a stage.
type Variable struct {
	Name     string    `json:"name,omitempty"`
	Location *uint32   `json:"location,omitempty"`
	BuiltIn  string    `json:"built_in,omitempty"`
	Type     *DataType `json:"type"`
}

// Argument is a parameter of a Kernel entry point.
type Argument struct {
	Name string `json:"name,omitempty"`
	// Access is empty for an argument that is passed by value.
	Access Access    `json:"access,omitempty"`
	Type   *DataType `json:"type"`
	// UsedAs names the scalars that the kernel takes a pointer's memory for, if Type does not
	// say them all. Only [ReflectOptions.InferPointees] finds them.
	UsedAs []string `json:"-"`
}

// SpecConstant is a specialization constant that can be set.
type SpecConstant struct {
	// ID is the SpecId, or nil for a constant that only has a name.
	ID   *uint32 `json:"id,omitempty"`
	Name string  `json:"name,omitempty"`
	Type string  `json:"type"`
	// Default is the module's value, and Value the one in effect, both as [SpecValue] takes them.
	Default string `json:"default"`
	Value   string `json:"value"`
}

// Symbol is an imported or exported function or variable.
type Symbol struct {
	Name string `json:"name"`
	// Kind is "function" or "variable".
	Kind    string `json:"kind"`
	Linkage string `json:"linkage"`
	// Type is a brief spelling, for people.
	Type string `json:"type"`
}

// DataKind is a kind of [DataType].
type DataKind string

// The kinds of type.
const (
	DataScalar  DataKind = "scalar"
	DataVector  DataKind = "vector"
	DataMatrix  DataKind = "matrix"
	DataArray   DataKind = "array"
	DataStruct  DataKind = "struct"
	DataPointer DataKind = "pointer"
	DataImage   DataKind = "image"
	DataOpaque  DataKind = "opaque"
)

// DataType is a type with its layout in memory. Sizes, offsets and strides are in bytes.
type DataType struct {
	Kind DataKind `json:"kind"`
	// Name is like "f32" for a scalar, a struct's own name, or like "Sampler" for an opaque type.
	Name string `json:"name,omitempty"`
	// Size counts nothing for an array with no fixed length.
	Size uint64 `json:"size"`
	// Count is the number of components, columns or elements; zero for an array with no fixed length.
	Count uint64 `json:"count,omitempty"`
	// Stride is the step between an array's elements, or a matrix's columns or, if it is RowMajor, its rows.
	Stride   uint64 `json:"stride,omitempty"`
	RowMajor bool   `json:"row_major,omitempty"`
	// StorageClass is that of a pointer.
	StorageClass string `json:"storage_class,omitempty"`
	// Element is the type of a component, a column, an element, a texel's component, or what a pointer points to.
	// A pointer that is itself behind a pointer has none.
	Element *DataType `json:"element,omitempty"`
	Members []Member  `json:"members,omitempty"`
	Image   *Image    `json:"image,omitempty"`

	alignment uint64
}

// Member is a member of a struct.
type Member struct {
	Name   string    `json:"name,omitempty"`
	Offset uint64    `json:"offset"`
	Type   *DataType `json:"type"`
}

// Image is the shape of an image type.
type Image struct {
	Dim          string `json:"dim"`
	Format       string `json:"format"`
	Depth        bool   `json:"depth,omitempty"`
	Arrayed      bool   `json:"arrayed,omitempty"`
	Multisampled bool   `json:"multisampled,omitempty"`
}
