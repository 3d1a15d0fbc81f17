package spirv

import (
	"cmp"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var corpus = flag.String("corpus", "", "also compare with spirv-cross on the .spv files under this folder")

// crossResource is a resource, or a struct's member, in the JSON of spirv-cross --reflect.
type crossResource struct {
	Type         string
	Set, Binding *uint32
	Offset       *uint64
	ArrayStride  uint64 `json:"array_stride"`
	MatrixStride uint64 `json:"matrix_stride"`
	RowMajor     bool   `json:"row_major"`
	IsPointer    bool   `json:"physical_pointer"`
}

var crossKinds = map[BindingKind]string{
	BindingUniformBuffer: "ubos", BindingStorageBuffer: "ssbos", BindingSampler: "separate_samplers",
	BindingSampledImage: "separate_images", BindingCombinedImageSampler: "textures", BindingStorageImage: "images",
	BindingUniformTexelBuffer: "textures separate_images", BindingStorageTexelBuffer: "images",
	BindingInputAttachment: "subpass_inputs", BindingAccelerationStructure: "acceleration_structures",
}

// crossReflection compares our properties with those of spirv-cross, and counts what it has compared.
type crossReflection struct {
	sections                    map[string]json.RawMessage
	types                       map[string]struct{ Members []crossResource }
	modules, resources, offsets int
}

func TestReflectAgreesWithSPIRVCross(t *testing.T) {
	var c crossReflection
	sources, _ := filepath.Glob("../examples/shaders/*.comp")
	for _, source := range append(sources, "../cmd/spirv2ll/testdata/layout.comp") {
		path := filepath.Join(t.TempDir(), filepath.Base(source)+".spv")
		if output, err := exec.Command("glslang", "--target-env", "vulkan1.2", source, "-o", path).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
		if err := c.compare(path); err != nil {
			t.Errorf("%s: %v", source, err)
		}
	}
	if c.offsets == 0 {
		t.Error("nothing was compared")
	}
	if *corpus == "" {
		return
	}
	c, refused := crossReflection{}, 0
	err := filepath.WalkDir(*corpus, func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) != ".spv" {
			return err
		}
		if err := c.compare(path); errors.Is(err, errCrossRefuses) {
			refused++
		} else if err != nil {
			t.Errorf("%s: %v", path, err)
		}
		return nil
	})
	if err != nil {
		t.Error(err)
	}
	t.Logf("%d resources and %d offsets in %d modules; spirv-cross refuses %d more", c.resources, c.offsets, c.modules, refused)
}

var errCrossRefuses = errors.New("spirv-cross refuses the module")

func (c *crossReflection) compare(path string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	m, err := Parse(data)
	if err != nil {
		return err
	}
	ours, err := m.Reflect(ReflectOptions{})
	if err != nil || !m.hasCapability(CapabilityShader) || len(ours.EntryPoints) == 0 {
		return err
	}
	// They take the first entry point, and also list the resources that it does not use.
	entry := ours.EntryPoints[0]
	output, err := exec.Command("spirv-cross", path, "--reflect").Output()
	c.sections, c.types = nil, nil
	if err != nil || json.Unmarshal(output, &c.sections) != nil {
		return errCrossRefuses
	}
	_ = json.Unmarshal(c.sections["types"], &c.types) // absent if there is no struct
	c.modules++
	var faults []error
	for _, b := range entry.Bindings {
		if b.Kind != BindingOther {
			faults = append(faults, c.find(crossKinds[b.Kind], b.Name, b.Type, func(r crossResource) bool {
				return r.Binding != nil && *r.Binding == b.Binding && *cmp.Or(r.Set, new(uint32)) == b.Set
			}))
		}
	}
	for _, v := range entry.PushConstants {
		faults = append(faults, c.find("push_constants", v.Name, v.Type, func(crossResource) bool { return true }))
	}
	return errors.Join(faults...)
}

// find looks for one of our resources among theirs. Several may share a binding.
func (c *crossReflection) find(sections, name string, t *DataType, isThere func(crossResource) bool) error {
	c.resources++
	fault := errors.New("they have no such resource")
	for section := range strings.FieldsSeq(sections) {
		var theirs []crossResource
		_ = json.Unmarshal(c.sections[section], &theirs) // absent if there are none
		for _, r := range theirs {
			if isThere(r) {
				fault = c.sameLayout(t, r.Type)
				if fault == nil {
					return nil
				}
			}
		}
	}
	return fmt.Errorf("%q in %s: %w", name, sections, fault)
}

func (c *crossReflection) sameLayout(t *DataType, theirType string) error {
	theirs := c.types[theirType].Members
	if len(theirs) != len(t.Members) {
		return fmt.Errorf("%d members, and they have %d", len(t.Members), len(theirs))
	}
	for i, member := range t.Members {
		r, inner := theirs[i], member.Type
		got := crossResource{Offset: &member.Offset}
		if inner.Kind == DataArray {
			got.ArrayStride = inner.Stride
		}
		for inner.Kind == DataArray {
			inner = inner.Element
		}
		if inner.Kind == DataMatrix {
			got.MatrixStride, got.RowMajor = inner.Stride, inner.RowMajor
		}
		facts := func(r crossResource) []any {
			return []any{*cmp.Or(r.Offset, new(uint64)), r.ArrayStride, r.MatrixStride, r.RowMajor && inner.Kind == DataMatrix}
		}
		c.offsets++
		if r.IsPointer {
			r.ArrayStride, r.Type = got.ArrayStride, "" // theirs are of the pointee
		}
		if !slices.Equal(facts(got), facts(r)) {
			return fmt.Errorf("member %d has the offset, strides and order %v, and they have %v", i, facts(got), facts(r))
		}
		if err := c.sameLayout(inner, r.Type); err != nil {
			return fmt.Errorf("member %d: %w", i, err)
		}
	}
	return nil
}
