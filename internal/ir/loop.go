package ir

import (
	"maps"
	"slices"
	"strconv"
)

// Loop is a loop's metadata. It is the Ref of each branch back to the loop's header.
type Loop struct{ Properties []LoopProperty }

// LoopProperty is one hint, such as llvm.loop.unroll.count.
type LoopProperty struct {
	Name  string
	Value *Value // an i32 constant, or nil
}

// SymbolName returns the name of the metadata.
func (*Loop) SymbolName() string { return "llvm.loop" }

// loop attaches a node that starts with itself, which LLVM takes as the loop's identity.
func (p *printer) loop(loop *Loop) {
	if p.isAhead {
		p.leaveGap(func(first *printer) { first.loop(loop) })
		return
	}
	if p.loops == nil {
		p.loops = map[*Loop]int{}
	}
	if _, isNumbered := p.loops[loop]; !isNumbered {
		start := len(p.out)
		for _, property := range loop.Properties {
			node := Tuple(StringNode(property.Name))
			if property.Value != nil {
				node.Items = append(node.Items, Node{Value: property.Value})
			}
			p.put(", ")
			p.node(node)
		}
		p.loops[loop] = len(p.nodes.texts)
		p.nodes.texts = append(p.nodes.texts, "distinct !{!"+strconv.Itoa(p.loops[loop])+string(p.out[start:])+"}")
		p.out = p.out[:start]
	}
	p.put(", !llvm.loop !")
	p.int(p.loops[loop])
}

// loop gives the dialect what it has a place for, which is unrolling.
func (p *mlirPrinter) loop(loop *Loop) {
	attrs := p.dictionary(" {")
	unroll := map[string]string{}
	var others []NamedNode
	for _, property := range loop.Properties {
		switch property.Name {
		case "llvm.loop.unroll.enable":
			unroll["disable"] = "false"
		case "llvm.loop.unroll.disable":
			unroll["disable"] = "true"
		case "llvm.loop.unroll.full":
			unroll["full"] = "true"
		case "llvm.loop.unroll.count":
			unroll["count"] = strconv.FormatInt(property.Value.Signed(), 10) + " : i32"
		default:
			others = append(others, NamedNode{property.Name, Node{Value: property.Value}})
		}
	}
	if len(unroll) > 0 {
		attrs.key("loop_annotation = #llvm.loop_annotation<unroll = <")
		for i, key := range slices.Sorted(maps.Keys(unroll)) {
			p.comma(i)
			p.put(key, " = ", unroll[key])
		}
		p.put(">>")
	}
	p.metadata(&attrs, others)
	attrs.close()
}
