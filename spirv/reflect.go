package spirv

import (
	"cmp"
	"slices"
	"strconv"
)

// ReflectOptions says which final form of a module to describe.
type ReflectOptions struct {
	// Entry, as [Module.Extract] takes it, leaves out what that entry point does not reach.
	Entry string
	// Specs replaces the defaults of specialization constants.
	Specs []SpecValue
	// InferPointees describes a kernel's pointer to bytes by the one type that the code casts it to, if its
	// alignment shows that it never was one to bytes. LLVM's SPIR-V back end declares most pointers so. One whose
	// type stays unknown then points to an opaque type. A kernel's image gets the type that its texels are used as.
	InferPointees bool
}

// Reflect describes the module as it is once specialized. Call it on the module from before
// [Module.Specialize], since a folded constant can no longer be listed.
func (m *Module) Reflect(options ReflectOptions) (*Properties, error) {
	if err := m.ensureChecked(); err != nil {
		return nil, err
	}
	notes := m.annotations()
	given, err := m.resolveSpecValues(m.specLeaves(notes), options.Specs)
	if err != nil {
		return nil, err
	}
	final, err := m.Specialize(options.Specs, false)
	if err == nil && options.Entry != "" {
		m, err = m.Extract(options.Entry)
		if err == nil {
			final, err = final.Extract(options.Entry)
		}
	}
	if err != nil {
		return nil, err
	}
	r := reflector{layouter: newLayouter(final, notes), reach: newReacher(final), modes: map[ID][]*Instruction{}}
	r.sizeConstant = final.workgroupSizeConstant(notes)
	if options.InferPointees {
		r.flow = newPointerFlow(final)
	}
	p := r.header()
	p.SpecConstants = specConstants(m.specLeaves(notes), notes, given)
	for _, entry := range final.entryPoints() {
		p.EntryPoints = append(p.EntryPoints, r.entryPoint(entry))
		if r.budget < 0 {
			return nil, final.Errorf(OverLimit, entry, "the interface has more than %d parts", maxReflectedTypes)
		}
	}
	r.addSymbols(p)
	return p, nil
}

type reflector struct {
	*layouter
	reach *reacher
	// modes holds the execution modes of each function.
	modes        map[ID][]*Instruction
	sizeConstant *Instruction
	flow         *pointerFlow // nil unless pointees are inferred
}

func (r *reflector) header() *Properties {
	p := &Properties{Version: PropertiesVersion, SPIRVVersion: versionText(r.m.Version)}
	r.m.eachOutsideFunctions(func(in *Instruction) {
		switch in.Op {
		case OpCapability:
			p.Capabilities = append(p.Capabilities, Capability(in.Operands[0]).String())
		case OpExtension:
			p.Extensions = append(p.Extensions, in.stringAt(0))
		case OpMemoryModel:
			p.AddressingModel, p.MemoryModel = AddressingModel(in.Operands[0]).String(), MemoryModel(in.Operands[1]).String()
		case OpExecutionMode, OpExecutionModeId:
			r.modes[in.id(0)] = append(r.modes[in.id(0)], in)
		}
	})
	slices.Sort(p.Capabilities)
	slices.Sort(p.Extensions)
	p.Capabilities, p.Extensions = slices.Compact(p.Capabilities), slices.Compact(p.Extensions)
	return p
}

func specConstants(leaves []specLeaf, notes *annotations, given map[ID]uint64) []SpecConstant {
	var constants []SpecConstant
	for _, leaf := range leaves {
		if leaf.specID == "" && leaf.name == "" {
			continue
		}
		c := SpecConstant{ID: notes.optional(leaf.in.Result, DecorationSpecId), Name: leaf.name, Type: leaf.scalar.String()}
		switch {
		case leaf.in.Op != OpSpecConstant:
			c.Default = strconv.FormatBool(leaf.in.Op == OpSpecConstantTrue)
		case leaf.scalar.fitsWord64():
			c.Default = leaf.scalar.text(leaf.scalar.fromWords(leaf.in.Operands))
		default:
			c.Default = leaf.scalar.literalText(leaf.in.Operands)
		}
		c.Value = c.Default
		if bits, found := given[leaf.in.Result]; found {
			c.Value = leaf.scalar.text(bits)
		}
		constants = append(constants, c)
	}
	return constants
}

func (a *annotations) optional(id ID, d Decoration) *uint32 {
	if value, found := a.value(id, d); found {
		return &value
	}
	return nil
}

func (r *reflector) addSymbols(p *Properties) {
	for _, s := range r.m.symbols(r.notes) {
		described := Symbol{Name: s.name, Kind: "variable", Linkage: s.linkage.String(), Type: r.m.typeText(s.typ())}
		if s.in.Op == OpFunction {
			described.Kind = "function"
		}
		if s.linkage != LinkageTypeImport {
			p.Exports = append(p.Exports, described)
		} else if !r.notes.has(s.in.Result, DecorationBuiltIn) {
			p.Imports = append(p.Imports, described)
		}
	}
}

func hasWorkgroups(model ExecutionModel) bool {
	switch model {
	case ExecutionModelGLCompute, ExecutionModelKernel, ExecutionModelTaskNV, ExecutionModelMeshNV, ExecutionModelTaskEXT, ExecutionModelMeshEXT:
		return true
	default:
		return false
	}
}

// workgroupSizeConstant returns the constant that overrides every entry point's size, or nil.
func (m *Module) workgroupSizeConstant(notes *annotations) *Instruction {
	var size *Instruction
	m.eachOutsideFunctions(func(in *Instruction) {
		if in.Op.isConstant() && notes.isBuiltIn(in.Result, BuiltInWorkgroupSize) {
			size = in
		}
	})
	return size
}

// constantTriple returns the components of a plain constant of three integers.
func (m *Module) constantTriple(in *Instruction) ([3]uint32, bool) {
	switch {
	case in.Op == OpConstantComposite && len(in.Operands) == 3:
		return m.constantValues([3]uint32(in.Operands))
	case in.Op == OpConstantCompositeReplicateEXT:
		return m.constantValues([3]uint32{in.Operands[0], in.Operands[0], in.Operands[0]})
	}
	return [3]uint32{}, false
}

func (m *Module) constantValues(ids [3]uint32) (values [3]uint32, known bool) {
	for i, id := range ids {
		value, known := m.constantValue(ID(id))
		if !known {
			return [3]uint32{}, false
		}
		values[i] = uint32(value)
	}
	return values, true
}

func (r *reflector) entryPoint(in *Instruction) EntryPoint {
	model, function := ExecutionModel(in.Operands[0]), in.id(1)
	e := EntryPoint{Name: in.stringAt(2), Model: model.String()}
	for _, mode := range r.modes[function] {
		e.Modes = append(e.Modes, r.mode(mode))
		switch ExecutionMode(mode.Operands[1]) {
		case ExecutionModeLocalSize:
			e.WorkgroupSize = [3]uint32(mode.Operands[2:])
		case ExecutionModeLocalSizeId:
			e.WorkgroupSize, _ = r.m.constantValues([3]uint32(mode.Operands[2:]))
		}
	}
	if r.sizeConstant != nil && hasWorkgroups(model) {
		e.WorkgroupSize, _ = r.m.constantTriple(r.sizeConstant)
	}
	globals := r.reach.globals(function)
	for _, variable := range globals {
		if StorageClass(variable.Operands[0]) == StorageClassPushConstant {
			e.PushConstants = append(e.PushConstants, r.variable(variable))
		} else if r.notes.has(variable.Result, DecorationBinding) {
			e.Bindings = append(e.Bindings, r.binding(variable))
		}
	}
	slices.SortStableFunc(e.Bindings, func(a, b Binding) int { return cmp.Or(cmp.Compare(a.Set, b.Set), cmp.Compare(a.Binding, b.Binding)) })
	e.WorkgroupBytes = r.workgroupBytes(globals)
	for _, id := range in.Operands[2+stringWords(in.Operands[2:]):] {
		switch variable := r.m.def(ID(id)); StorageClass(variable.Operands[0]) {
		case StorageClassInput:
			e.Inputs = append(e.Inputs, r.variable(variable))
		case StorageClassOutput:
			e.Outputs = append(e.Outputs, r.variable(variable))
		}
	}
	for _, parameter := range r.m.function(function) {
		if parameter.Op == OpFunctionParameter {
			e.Arguments = append(e.Arguments, r.argument(&parameter))
		}
	}
	e.GPU = gpuKernel(&e, slices.ContainsFunc(globals, r.isSizedAtLaunch))
	return e
}

func (r *reflector) mode(in *Instruction) Mode {
	mode := Mode{Name: ExecutionMode(in.Operands[1]).String()}
	for _, operand := range r.m.Operands(in)[2:] {
		text := operand.Kind.format(operand.Words[0])
		if operand.Kind.IsID() {
			text = r.m.typeText(ID(operand.Words[0]))
			if value, known := r.m.constantValue(ID(operand.Words[0])); known {
				text = strconv.FormatUint(value, 10)
			}
		}
		mode.Operands = append(mode.Operands, text)
	}
	return mode
}

// dataType returns the type that a variable holds, or zero for an untyped variable that does not say.
func (m *Module) dataType(variable *Instruction) ID {
	if pointer := m.def(variable.Type); pointer.Op == OpTypePointer {
		return pointer.id(1)
	}
	if variable.Op == OpUntypedVariableKHR && len(variable.Operands) > 1 {
		return variable.id(1)
	}
	return 0
}

func (r *reflector) variable(in *Instruction) Variable {
	v := Variable{Location: r.notes.optional(in.Result, DecorationLocation), Type: r.layout(r.m.dataType(in), placement{})}
	v.Name = r.notes.name(in.Result)
	if v.Name == "" && v.Type.Kind == DataStruct {
		v.Name = v.Type.Name
	}
	if builtIn, found := r.notes.value(in.Result, DecorationBuiltIn); found {
		v.BuiltIn = BuiltIn(builtIn).String()
	}
	return v
}

// workgroupBytes lays the variables end to end, apart from blocks that alias, which all start at zero.
func (r *reflector) workgroupBytes(globals []*Instruction) uint64 {
	var end, largestBlock uint64
	allAlias := !r.m.hasCapability(CapabilityUntypedPointersKHR)
	for _, variable := range globals {
		if StorageClass(variable.Operands[0]) != StorageClassWorkgroup || r.isSizedAtLaunch(variable) {
			continue
		}
		t := r.layout(r.m.dataType(variable), placement{})
		if r.notes.has(r.m.dataType(variable), DecorationBlock) && (allAlias || r.notes.has(variable.Result, DecorationAliased)) {
			largestBlock = max(largestBlock, t.Size)
		} else {
			end = alignUp(end, t.alignment) + t.Size
		}
	}
	return end + largestBlock
}

func (r *reflector) binding(variable *Instruction) Binding {
	b := Binding{Name: r.notes.name(variable.Result), Count: 1, Access: AccessRead}
	b.Set, _ = r.notes.value(variable.Result, DecorationDescriptorSet)
	b.Binding, _ = r.notes.value(variable.Result, DecorationBinding)
	typ := r.m.dataType(variable)
	for t := r.m.def(typ); t != nil && (t.Op == OpTypeArray || t.Op == OpTypeRuntimeArray); t = r.m.def(typ) {
		b.Count, typ = b.Count*r.arrayLength(t), t.id(0)
	}
	b.Type, b.Kind = r.layout(typ, placement{}), r.bindingKind(StorageClass(variable.Operands[0]), typ)
	if b.Name == "" && b.Type.Kind == DataStruct {
		b.Name = b.Type.Name
	}
	if b.Kind == BindingStorageBuffer || b.Kind == BindingStorageImage || b.Kind == BindingStorageTexelBuffer || b.Kind == BindingOther {
		forbids := func(d Decoration) bool {
			all := len(b.Type.Members) > 0
			for member := range uint32(len(b.Type.Members)) {
				all = all && r.notes.memberHas(typ, member, d)
			}
			return all || r.notes.has(variable.Result, d)
		}
		b.Access = accessOf(!forbids(DecorationNonReadable), !forbids(DecorationNonWritable))
	}
	return b
}

func accessOf(reads, writes bool) Access {
	switch {
	case reads && writes:
		return AccessReadWrite
	case reads:
		return AccessRead
	case writes:
		return AccessWrite
	}
	return AccessNone
}

func (r *reflector) bindingKind(class StorageClass, typ ID) BindingKind {
	t := r.m.def(typ)
	switch {
	case class == StorageClassStorageBuffer || r.notes.has(typ, DecorationBufferBlock):
		return BindingStorageBuffer
	case class == StorageClassUniform:
		return BindingUniformBuffer
	case t == nil:
		return BindingOther
	}
	switch t.Op {
	case OpTypeSampler:
		return BindingSampler
	case OpTypeAccelerationStructureKHR:
		return BindingAccelerationStructure
	case OpTypeSampledImage:
		if kind := r.bindingKind(class, t.id(0)); kind == BindingUniformTexelBuffer {
			return kind
		}
		return BindingCombinedImageSampler
	case OpTypeImage:
		return imageBindingKind(imageOf(t))
	default:
		return BindingOther
	}
}

func imageBindingKind(image imageType) BindingKind {
	switch {
	case image.dim == DimSubpassData:
		return BindingInputAttachment
	case image.dim == DimBuffer && image.storage:
		return BindingStorageTexelBuffer
	case image.dim == DimBuffer:
		return BindingUniformTexelBuffer
	case image.storage:
		return BindingStorageImage
	}
	return BindingSampledImage
}

func (r *reflector) argument(parameter *Instruction) Argument {
	a := Argument{Name: r.notes.name(parameter.Result), Type: r.layout(parameter.Type, placement{})}
	has := func(attribute FunctionParameterAttribute) bool {
		return slices.ContainsFunc(r.notes.of(parameter.Result), func(words []uint32) bool {
			return Decoration(words[0]) == DecorationFuncParamAttr && FunctionParameterAttribute(words[1]) == attribute
		})
	}
	switch t := r.m.def(parameter.Type); {
	case t.Op == OpTypePointer && has(FunctionParameterAttributeByVal):
		a.Type = r.layout(t.id(1), placement{})
	case t.Op.isPointerType():
		if r.flow != nil {
			r.inferPointee(parameter, &a)
		}
		untouched := has(FunctionParameterAttributeNoReadWrite)
		constant := has(FunctionParameterAttributeNoWrite) || StorageClass(t.Operands[0]) == StorageClassUniformConstant
		a.Access = accessOf(!untouched, !untouched && !constant)
	case t.Op == OpTypeImage && len(t.Operands) > 7 || t.Op == OpTypePipe:
		qualifier := AccessQualifier(t.Operands[len(t.Operands)-1])
		a.Access = accessOf(qualifier != AccessQualifierWriteOnly, qualifier != AccessQualifierReadOnly)
	}
	if r.flow != nil && a.Type.Kind == DataImage {
		if texel := r.flow.texelOf(parameter); texel != 0 {
			a.Type.Element = r.layout(texel, placement{})
		}
	}
	return a
}

// inferPointee finds what a parameter that is declared as a pointer to bytes points to, and what else any pointer is used as.
func (r *reflector) inferPointee(parameter *Instruction, a *Argument) {
	pointee := r.flow.typedPointee(parameter)
	alignment, _ := r.notes.value(parameter.Result, DecorationAlignment)
	if pointee == 0 && alignment > 1 {
		pointee = r.flow.pointeeOf(parameter)
		if pointee != 0 {
			a.Type.Element = r.layout(pointee, placement{behindPointer: true})
		}
	}
	isUnknown := pointee == 0 && (alignment > 1 || !r.flow.staysBytes(parameter))
	if isUnknown {
		a.Type.Element = &DataType{Kind: DataOpaque, Name: "Void"}
	}
	if isUnknown || pointee != 0 && r.flow.isReinterpreted(parameter, pointee) {
		a.UsedAs = r.flow.scalarsThrough(parameter)
	}
}
