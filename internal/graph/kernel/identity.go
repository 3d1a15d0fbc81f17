package kernel

import (
	"fmt"
	"strings"
)

// Identity returns a text that two kernels share only if one's code serves the other, each with its own Buffers.
func (k *Kernel) Identity() string {
	c := k.Clone()
	for _, param := range c.Func.Params {
		param.Name = ""
	}
	for _, block := range c.Func.Blocks {
		for _, v := range block.Values {
			v.Name = ""
		}
	}
	var text strings.Builder
	fmt.Fprintln(&text, c.Target, c.Grid, c.Lanes, c.Robust, c.relaxes, c.modes)
	for _, b := range c.Buffers {
		fmt.Fprintln(&text, b.Bytes, c.readOnly[b])
	}
	for _, constant := range c.Constants {
		fmt.Fprintln(&text, constant.Type, constant.Imm)
	}
	for _, v := range c.workgroup {
		fmt.Fprintln(&text, v.Global.Name, v.Bytes, v.IsBlock)
	}
	return text.String() + c.Func.Module.Dump()
}
