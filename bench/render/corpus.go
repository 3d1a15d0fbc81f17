package main

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spirv2ll/spirv2ll/internal/host/toolchain"
	"github.com/spirv2ll/spirv2ll/render"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// compareCorpus draws a triangle in perspective with each fragment shader that the peer can be given resources for.
func compareCorpus(ctx context.Context, p peer) error {
	var suitable, agreed, varied, differed int
	err := filepath.WalkDir(*corpus, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".spv" {
			return err
		}
		module, err := os.ReadFile(path)
		s, source := sceneFor(module)
		if err != nil || s == nil {
			return err
		}
		suitable++
		if suitable%*every != 0 {
			return nil
		}
		isVaried, err := compareOne(ctx, p, s, source)
		switch {
		case err != nil:
			differed++
			fmt.Printf("%s: %v\n", path, err)
		case isVaried:
			varied++
			fallthrough
		default:
			agreed++
		}
		return nil
	})
	fmt.Printf("of %d suitable shaders, %d agree, %d of them on a picture of many colours, and %d do not\n", suitable, agreed, varied, differed)
	return err
}

func compareOne(ctx context.Context, p peer, s *scene, source string) (isVaried bool, err error) {
	ctx, stop := context.WithTimeout(ctx, 20*time.Second)
	defer stop()
	vertex, err := toolchain.GLSL(ctx, toolchain.Source{Text: []byte(source)}, "vert", toolchain.DefaultEnvironment)
	if err != nil {
		return false, err
	}
	s.vertex = vertex.SPIRV
	theirs, err := p.draw(ctx, s, 1) // first, since a shader that never ends can be stopped there
	if err != nil {
		return false, err
	}
	ours, err := s.ours(ctx, 1, 0, *lanes)
	if err != nil {
		return false, err
	}
	difference, agrees, err := s.compare(ours, theirs)
	if !agrees {
		return false, cmp.Or(err, fmt.Errorf("%v", difference))
	}
	colours := map[[4]byte]bool{}
	for pixel := range slices.Chunk(ours.pixels, 4) {
		colours[[4]byte(pixel)] = true
	}
	return len(colours) > 16, nil
}

// sceneFor returns a scene and the source of its vertex shader, or nil for a module that does not suit.
func sceneFor(module []byte) (*scene, string) {
	m, err := spirv.Parse(module)
	if err != nil {
		return nil, ""
	}
	properties, err := m.Reflect(spirv.ReflectOptions{})
	if err != nil || len(properties.EntryPoints) != 1 || len(properties.Extensions) > 0 {
		return nil, ""
	}
	e := &properties.EntryPoints[0]
	writesColour := slices.ContainsFunc(e.Outputs, func(v spirv.Variable) bool {
		return v.Location != nil && *v.Location == 0 && glslType(v.Type) == "vec4"
	})
	isVulkans := slices.ContainsFunc(e.Modes, func(m spirv.Mode) bool { return m.Name == "OriginUpperLeft" })
	s := &scene{fragment: module, width: 96, height: 64}
	source, hasInputs := vertexSource(e.Inputs)
	if e.Name != "main" || !isVulkans || !writesColour || !hasInputs || !s.addResources(e) {
		return nil, ""
	}
	return s, source
}

// glslType is empty for all but scalars and vectors of 32 bits.
func glslType(t *spirv.DataType) string {
	if t.Kind == spirv.DataScalar {
		return map[string]string{"f32": "float", "i32": "int", "u32": "uint"}[t.Name]
	}
	if t.Kind != spirv.DataVector || glslType(t.Element) == "" {
		return ""
	}
	return fmt.Sprint(strings.TrimPrefix(t.Element.Name[:1], "f"), "vec", t.Count)
}

// vertexSource gives floats other values from 0 to 1 at each corner, and integers 1.
func vertexSource(inputs []spirv.Variable) (source string, ok bool) {
	var declarations, statements strings.Builder
	taken := map[uint32]bool{}
	for _, v := range inputs {
		if v.BuiltIn != "" {
			continue
		}
		t := glslType(v.Type)
		if v.Location == nil || t == "" || taken[*v.Location] || *v.Location > 15 {
			return "", false
		}
		taken[*v.Location] = true
		value := fmt.Sprintf("fract(vec4(0.13, 0.37, 0.61, 0.83) * (%d + 3 * i + 1) + 0.05)", *v.Location)
		if t[0] == 'i' || t[0] == 'u' {
			value = "1"
		}
		fmt.Fprintf(&declarations, "layout(location = %d) out %s v%[1]d;\n", *v.Location, t)
		fmt.Fprintf(&statements, "v%d = %s(%s);\n", *v.Location, t, value)
	}
	return fmt.Sprintf(`#version 450
%svoid main() {
int i = gl_VertexIndex;
%sgl_Position = vec4[](vec4(-1.1, -0.9, 0.25, 1), vec4(3, -1.5, 1, 2), vec4(-0.5, 2, 1, 1.5))[i];
}`, &declarations, &statements), true
}

func isAllFloats(t *spirv.DataType) bool {
	if t.Element != nil {
		return t.Count > 0 && isAllFloats(t.Element)
	}
	return t.Name == "f32" || t.Kind == spirv.DataStruct && !slices.ContainsFunc(t.Members, func(m spirv.Member) bool { return !isAllFloats(m.Type) })
}

// addResources takes only blocks of floats, since an integer may be an index or a count.
func (s *scene) addResources(e *spirv.EntryPoint) bool {
	random := rand.New(rand.NewPCG(1, 2))
	floats := func(t *spirv.DataType) []byte {
		values := make([]float32, t.Size/4+4)
		for i := range values {
			values[i] = 0.1 + 0.8*random.Float32()
		}
		return render.Bytes(values)
	}
	for _, block := range e.PushConstants {
		if !isAllFloats(block.Type) || block.Type.Size > 128 {
			return false
		}
		s.push = floats(block.Type)
	}
	for _, b := range e.Bindings {
		isTaken := slices.ContainsFunc(s.resources, func(r resource) bool { return r.set == b.Set && r.binding == b.Binding })
		switch image := b.Type.Image; {
		case b.Count != 1 || b.Set > 7 || isTaken:
			return false
		case b.Kind == spirv.BindingUniformBuffer && isAllFloats(b.Type) && b.Type.Size <= 1<<16:
			s.resources = append(s.resources, resource{kind: "uniform", set: b.Set, binding: b.Binding, data: floats(b.Type)})
		case b.Kind == spirv.BindingCombinedImageSampler && image != nil && *image == spirv.Image{Dim: "2D", Format: "Unknown"} && b.Type.Element.Name == "f32":
			s.resources = append(s.resources, texture(b.Set, b.Binding, 32, 32))
		default:
			return false
		}
	}
	return true
}
