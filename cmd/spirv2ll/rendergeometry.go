package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/host/datafile"
	"github.com/spirv2ll/spirv2ll/internal/picture"
	"github.com/spirv2ll/spirv2ll/internal/runarg"
	"github.com/spirv2ll/spirv2ll/internal/suggest"
	"github.com/spirv2ll/spirv2ll/render"
)

// geometryFlags say what a vertex shader is run on.
type geometryFlags struct {
	vertices         []string
	indices          string
	count, instances uint32
}

func (g *geometryFlags) add(command *cobra.Command) {
	flags := command.Flags()
	flags.StringArrayVar(&g.vertices, "vertices", nil, "give a vertex input, by location or name, as `INPUT=SOURCE`; repeatable")
	flags.StringVar(&g.indices, "indices", "", "the `SOURCE` of the vertices' indices")
	flags.Uint32Var(&g.count, "count", 0, "draw `N` vertices (default all that are given)")
	flags.Uint32Var(&g.instances, "instances", 1, "draw `N` instances")
}

func (g *geometryFlags) isGiven() bool { return g.vertices != nil || g.indices != "" || g.count != 0 }

// load fills in the attributes and the draw. It has a pipeline made to learn the inputs, and again once their formats are known.
func (g *geometryFlags) load(set *runarg.Set, state *render.State, draw *render.Draw, compile func(render.State) (*render.Pipeline, error), hasShader bool) error {
	given := state.Attributes
	state.Attributes, draw.Instances = nil, g.instances
	p, err := compile(*state)
	if err != nil || !hasShader {
		return err
	}
	inputs, available := p.Inputs(), uint32(math.MaxUint32)
	sources, err := g.sourcesOf(inputs)
	if err != nil {
		return err
	}
	for i, input := range inputs {
		a := render.Attribute{Location: input.Location}
		if n := slices.IndexFunc(given, func(a render.Attribute) bool { return a.Location == input.Location }); n >= 0 {
			a = given[n]
		}
		data, err := loadAttribute(set, &a, input, sources[i])
		if err != nil {
			return inFlag("vertices", sources[i], err)
		}
		state.Attributes, draw.Vertices = append(state.Attributes, a), append(draw.Vertices, data)
		if !a.PerInstance {
			available = min(available, uint32(a.Count(len(data))))
		}
	}
	if err := g.loadIndices(set, draw, available); err != nil {
		return err
	}
	_, err = compile(*state)
	return err
}

// sourcesOf returns the source of each input.
func (g *geometryFlags) sourcesOf(inputs []render.Input) ([]string, error) {
	sources := make([]string, len(inputs))
	var names []string
	for _, input := range inputs {
		names = append(names, input.Name)
	}
	for _, text := range g.vertices {
		key, source, _ := strings.Cut(text, "=")
		location, notNumber := strconv.ParseUint(key, 10, 32)
		n := slices.IndexFunc(inputs, func(in render.Input) bool {
			return in.Name == key || notNumber == nil && uint64(in.Location) == location
		})
		switch {
		case source == "" || key == "":
			return nil, usagef("--vertices %.80s: write LOCATION=SOURCE or NAME=SOURCE", text)
		case n < 0 && notNumber != nil:
			return nil, fmt.Errorf("the vertex shader reads no input called %s%s", key, suggest.Hint(key, names))
		case n < 0: // as in Vulkan, it need not read all that there is
		case sources[n] != "":
			return nil, usagef("--vertices: location %d is given twice", inputs[n].Location)
		default:
			sources[n] = source
		}
	}
	if n := slices.Index(sources, ""); n >= 0 {
		return nil, fmt.Errorf("the vertex shader reads location %d (%s); give it --vertices %[1]d=SOURCE", inputs[n].Location, inputs[n].Name)
	}
	return sources, nil
}

// loadAttribute gives one without a format the input's own, with as many channels as a table has columns.
func loadAttribute(set *runarg.Set, a *render.Attribute, input render.Input, source string) ([]byte, error) {
	isOwn := a.Format == ""
	a.Format = cmp.Or(a.Format, input.Format)
	channels, numeric, _ := strings.Cut(a.Format, "_")
	var t datafile.Type
	if format, err := abi.FormatNamed(a.Format); err == nil && a.Stride == 0 && (picture.IsInteger(format) || picture.ChannelType(format).IsFloat()) {
		t = picture.ChannelType(format)
	} else if isOwn {
		t = map[string]datafile.Type{"SFLOAT": datafile.F64, "SINT": datafile.I64, "UINT": datafile.U64}[numeric]
	}
	array, err := set.Array(source, t)
	if err != nil {
		return nil, err
	}
	if t == 0 && array.Type.IsFloat() && strings.HasSuffix(a.Format, "NORM") && a.Stride == 0 {
		return nil, fmt.Errorf("%s is made of integers, not of %v", a.Format, array.Type)
	}
	if isOwn && array.Type != 0 && len(array.Shape) == 2 && array.Shape[1] >= 1 && array.Shape[1] <= 4 {
		a.Format = strings.ReplaceAll("R32G32B32A32"[:3*array.Shape[1]], "32", channels[1:3]) + "_" + numeric
	}
	if n := a.Count(len(array.Data)); a.Stride == 0 && n > 0 && a.Count(len(array.Data)-1) == n {
		return nil, fmt.Errorf("%d bytes are no whole number of %s; say what they are with --attribute", len(array.Data), a.Format)
	}
	return array.Data, nil
}

func (g *geometryFlags) loadIndices(set *runarg.Set, draw *render.Draw, vertices uint32) error {
	available := vertices
	if g.indices != "" {
		array, err := set.Array(g.indices, 0)
		if err == nil && array.Type != datafile.U8 && array.Type != datafile.U16 {
			array, err = set.Array(g.indices, datafile.U32)
			array.Type = datafile.U32
		}
		if err != nil {
			return inFlag("indices", g.indices, err)
		}
		draw.Indices, draw.IndexBytes, available = array.Data, array.Type.Size(), uint32(len(array.Data)/array.Type.Size())
	}
	switch {
	case g.count == 0 && available == math.MaxUint32:
		return usagef("the vertex shader has no vertices to count; say how many with --count")
	case g.count > available:
		return fmt.Errorf("--count is %d, and there are %d", g.count, available)
	case g.instances == 0:
		return errors.New("--instances must be positive")
	}
	draw.Count = cmp.Or(g.count, available)
	return nil
}
