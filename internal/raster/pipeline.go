// Package raster draws by Vulkan's rules. It assembles, clips and bins primitives, and has the engine
// launch a vertex shader on each chunk of them and a fragment shader on each tile. All work
// on single vertices and pixels is in those kernels, which package stage builds.
package raster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/engine"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// Topology says how vertices make primitives.
type Topology uint32

// The topologies.
const (
	TriangleList Topology = iota
	TriangleStrip
	TriangleFan
	LineList
	LineStrip
	PointList
)

// corners is how many vertices a primitive has.
func (t Topology) corners() int { return [...]int{3, 3, 3, 2, 2, 1}[t] }

// PolygonMode says what is drawn of a triangle.
type PolygonMode uint32

// The modes, numbered as in Vulkan.
const (
	Fill PolygonMode = iota
	Edges
	Corners
)

// CullMode has a bit for each facing that is not drawn.
type CullMode uint32

// The bits, as in Vulkan.
const (
	CullFront CullMode = 1 << iota
	CullBack
)

// DepthBias is added to a triangle's depths, as in Vulkan.
type DepthBias struct{ Constant, Slope, Clamp float32 }

// Shader is a module with the engine's settings for it.
type Shader struct {
	Module []byte
	Entry  string
	Config engine.Config
}

// State is all that a pipeline fixes.
type State struct {
	// Stage is that of both shaders, without what the pipeline works out.
	abi.Stage
	Topology         Topology
	Restarts         bool
	Polygon          PolygonMode
	Cull             CullMode
	IsFrontClockwise bool
	LineWidth        float32
	Bias             DepthBias
}

// Pipeline is two shaders and a state. It is safe for concurrent use.
type Pipeline struct {
	State
	// Params are those of both shaders, each once.
	Params []abi.Param
	// Inputs are the vertex shader's.
	Inputs []abi.Port
	// There is a fragment shader for small primitives and one for large ones. Each is compiled when a draw needs it.
	vertex, small, large *shader
	varyings             int
}

type shader struct {
	kind     abi.StageKind
	program  *engine.Program
	versions *engine.Versions
	reports  bool
	// params gives, for each of the kernel's after the first, its place among the pipeline's.
	params []int
}

// ShaderError says which shader an error is about.
type ShaderError struct {
	// Stage is "vertex" or "fragment".
	Stage string
	Err   error
}

func (e *ShaderError) Error() string { return "the " + e.Stage + " shader: " + e.Err.Error() }

func (e *ShaderError) Unwrap() error { return e.Err }

func blame(kind abi.StageKind, err error) error {
	if err == nil {
		return nil
	}
	return &ShaderError{kind.String(), err}
}

// NewPipeline checks the shaders against each other and the state. With no attributes, each input is fetched as whole words.
func NewPipeline(ctx context.Context, vertex, fragment Shader, state State) (*Pipeline, error) {
	p := &Pipeline{State: state}
	vertexState := abi.Stage{Kind: abi.VertexStage}
	vertexKernel, err := vertex.vet(ctx, vertexState)
	if err != nil {
		return nil, err
	}
	fragmentState := state.Stage
	fragmentState.Kind, fragmentState.Attributes, fragmentState.ClipDistances, fragmentState.Edges = abi.FragmentStage, nil, vertexKernel.Stage.ClipDistances, 3
	if state.Topology.corners() < 3 || state.Polygon != Fill {
		fragmentState.Edges = 4
	}
	fragmentKernel, err := fragment.vet(ctx, fragmentState)
	if err != nil {
		return nil, err
	}
	p.Inputs, p.varyings = vertexKernel.Stage.Inputs, len(fragmentKernel.Stage.Varyings)
	if p.Attributes == nil {
		p.Attributes = abi.PlainAttributes(p.Inputs)
	}
	err = cmp.Or(checkAttributes(p.Attributes, p.Inputs), checkVaryings(vertexKernel.Stage.Outputs, fragmentKernel.Stage.Inputs),
		checkColours(fragmentKernel.Stage.Outputs, state.Colours))
	if err != nil {
		return nil, err
	}
	vertexState.Attributes, vertexState.Varyings = p.Attributes, fragmentKernel.Stage.Varyings
	fragmentState.Varyings = vertexState.Varyings
	p.vertex, p.small = p.newShader(&vertex, vertexState, &vertexKernel), p.newShader(&fragment, fragmentState, &fragmentKernel)
	fragmentState.IsLarge = true
	p.large = p.newShader(&fragment, fragmentState, &fragmentKernel)
	return p, nil
}

func (s *Shader) program(state abi.Stage) *engine.Program {
	config := s.Config
	config.Stage = state
	return engine.NewProgram(s.Module, config)
}

// vet also decodes the module, for all the programs that follow.
func (s *Shader) vet(ctx context.Context, state abi.Stage) (kernel abi.Kernel, err error) {
	s.Config.Module, err = spirv.Parse(s.Module)
	if err != nil {
		return kernel, blame(state.Kind, err)
	}
	s.Entry = qualified(s.Config.Module, s.Entry, state.Kind)
	quiet := *s
	quiet.Config.Remarks, quiet.Config.PassRemarks, quiet.Config.PassTimes = nil, nil, nil
	kernel, err = quiet.program(state).Vet(ctx, engine.Entry{Name: s.Entry})
	return kernel, blame(state.Kind, err)
}

// qualified adds the model to an entry point's name, which entry points of other stages may have too.
func qualified(m *spirv.Module, name string, kind abi.StageKind) string {
	model := (&abi.Kernel{Shader: true, Stage: &abi.Interface{Kind: kind}}).Model()
	for i := range m.Instructions {
		if in := &m.Instructions[i]; in.Op == spirv.OpEntryPoint && len(in.Operands) > 2 && spirv.ExecutionModel(in.Operands[0]) == model {
			if own, _ := spirv.DecodeString(in.Operands[2:]); own == name {
				return name + ":" + model.String()
			}
		}
	}
	return name
}

func (p *Pipeline) newShader(s *Shader, state abi.Stage, kernel *abi.Kernel) *shader {
	made := &shader{kind: state.Kind, program: s.program(state), reports: reports(&s.Config)}
	made.versions = made.program.NewVersions(engine.Entry{Name: s.Entry})
	for _, param := range kernel.Params[1:] {
		n := slices.IndexFunc(p.Params, func(old abi.Param) bool {
			return old.Kind == param.Kind && old.Set == param.Set && old.Binding == param.Binding && old.IsArray == param.IsArray
		})
		if n < 0 {
			n, p.Params = len(p.Params), append(p.Params, param)
		}
		shared := &p.Params[n]
		shared.Bytes, shared.Count, shared.ReadOnly = max(shared.Bytes, param.Bytes), max(shared.Count, param.Count), shared.ReadOnly && param.ReadOnly
		made.params = append(made.params, n)
	}
	return made
}

// Close waits for the launches in progress, and frees the code.
func (p *Pipeline) Close() error {
	return errors.Join(p.vertex.program.Close(), p.small.program.Close(), p.large.program.Close())
}

// ErrInterface is for shaders that do not fit each other, the attributes or the attachments.
var ErrInterface = errors.New("the interfaces do not match")

func mismatch(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrInterface, fmt.Sprintf(format, args...))
}

// SpecsFor returns the values whose constants a module has. It has none if it cannot be read, which compiling will say.
func SpecsFor(module []byte, specs []spirv.SpecValue) []spirv.SpecValue {
	m, err := spirv.Parse(module)
	if err != nil || len(specs) == 0 {
		return nil
	}
	properties, err := m.Reflect(spirv.ReflectOptions{})
	return slices.DeleteFunc(slices.Clone(specs), func(spec spirv.SpecValue) bool {
		return err != nil || !slices.ContainsFunc(properties.SpecConstants, func(c spirv.SpecConstant) bool {
			return c.Name == spec.Key || c.ID != nil && fmt.Sprint(*c.ID) == spec.Key
		})
	})
}
