package emit

import (
	"fmt"
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/graph/kernel"
	"github.com/spirv2ll/spirv2ll/internal/graph/plan"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
)

// Picture is a plan to draw, and its caption.
type Picture struct {
	Caption string
	Plan    *plan.Plan
}

// Dot draws plans side by side, in Graphviz's language.
func Dot(pictures ...Picture) []byte {
	out := []byte("digraph {\n  node [fontname=\"sans-serif\"];\n")
	for i, picture := range pictures {
		out = fmt.Appendf(out, "  subgraph cluster_%d {\n    label=%s;\n", i, dotLabel(picture.Caption))
		out = append(appendPlan(out, fmt.Sprint("g", i), picture.Plan), "  }\n"...)
	}
	return append(out, "}\n"...)
}

func appendPlan(out []byte, prefix string, p *plan.Plan) []byte {
	ids := map[*kernel.Buffer]string{}
	for i, s := range p.Steps {
		if s.Nodes == nil {
			continue
		}
		id := fmt.Sprintf("%s_k%d", prefix, i)
		size, colour := describeLaunch(s)
		out = fmt.Appendf(out, "    %s [shape=box, style=filled, fillcolor=%s, label=%s];\n", id, colour, dotLabel(s.Name, size))
		for _, u := range s.Uses {
			b := u.Buffer
			if ids[b] == "" {
				style := "bold"
				ids[b] = fmt.Sprintf("%s_b%d", prefix, len(ids))
				if b.IsInternal() {
					style = "dashed"
				}
				out = fmt.Appendf(out, "    %s [style=%s, label=%s];\n", ids[b], style, dotLabel(b.Name, shape(b.Shape)+" "+b.Type.String()))
			}
			if u.Reads {
				out = fmt.Appendf(out, "    %s -> %s;\n", ids[b], id)
			}
			if u.Writes {
				out = fmt.Appendf(out, "    %s -> %s;\n", id, ids[b])
			}
		}
	}
	return out
}

func describeLaunch(s *plan.Step) (text, colour string) {
	grid, target, colour := s.Grid(), s.Target(), "lightblue"
	if target != options.CPU {
		colour = "palegreen"
	}
	groups := shape(grid.Groups[:grid.Dimensions])
	if s.Nodes[0].Indirect != nil {
		groups = "indirect"
	}
	return fmt.Sprintf("%s: %s groups of %s", plan.TargetNames[target], groups, shape(grid.Local[:grid.Dimensions])), colour
}

func dotLabel(lines ...string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;", "\n", `\n`).Replace(strings.Join(lines, "\n")) + `"`
}

func shape[T int | uint32](sizes []T) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(sizes), "[]"), " ", "×")
}
