package plan

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/host/datafile"
	"github.com/spirv2ll/spirv2ll/internal/layout"
	"github.com/spirv2ll/spirv2ll/spirv"
)

// fit returns an argument's constants in the port's types. It refuses an input whose file has another type.
func (p *param) fit(arg Arg) (data []byte, err error) {
	declared := p.layout()
	if arg.Named != nil {
		data, err = declared.Fill(arg.Named, nil)
		if err == nil && len(data) == 0 {
			err = errors.New("a constant cannot be empty")
		}
		return data, err
	}
	if arg.Buffer != nil && p.access != "" && !p.suitsAlias(arg.Unstated) {
		if err := declared.Check(arg.Unstated); err != nil {
			return nil, fmt.Errorf(`state the "type" that the input %q is to be converted to, since %w`, arg.Buffer.Name, err)
		}
	}
	for _, c := range arg.Constants {
		if !p.suitsAlias(c) {
			c, err = declared.Fit(c, len(data))
			if err != nil {
				return nil, err
			}
		}
		data = append(data, c.Data...)
	}
	return data, nil
}

func (p *param) layout() *layout.Layout {
	if p.isArgument {
		return layout.OfArgument(p.t)
	}
	return layout.Of(p.t, false)
}

// suitsAlias reports whether another block at the port's binding takes an array as it is.
func (p *param) suitsAlias(a datafile.Array) bool {
	return slices.ContainsFunc(p.aliases, func(t *spirv.DataType) bool { return layout.Of(t, false).Check(a) == nil })
}
