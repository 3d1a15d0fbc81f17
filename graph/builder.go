package graph

import "github.com/spirv2ll/spirv2ll/internal/graph/source"

// New returns an empty graph. The methods that add to it return it, and replace what has the same name.
func New() *Graph { return &Graph{Version: graphVersion} }

// Input adds a buffer that each run may be given. It holds zeros otherwise.
func (g *Graph) Input(name, elementType string, shape ...int) *Graph {
	return g.buffer(name, Buffer{Type: elementType, Shape: shape, Input: source.Zero})
}

// Output adds a buffer that each run returns.
func (g *Graph) Output(name, elementType string, shape ...int) *Graph {
	return g.buffer(name, Buffer{Type: elementType, Shape: shape, Output: "-"})
}

// Intermediate adds a buffer that only nodes see, and that may be optimised away.
func (g *Graph) Intermediate(name, elementType string, shape ...int) *Graph {
	return g.buffer(name, Buffer{Type: elementType, Shape: shape})
}

func (g *Graph) buffer(name string, b Buffer) *Graph {
	if g.Buffers == nil {
		g.Buffers = map[string]Buffer{}
	}
	g.Buffers[name] = b
	return g
}

// Define adds a subgraph that nodes can stand for.
func (g *Graph) Define(name string, s Subgraph) *Graph {
	if g.Graphs == nil {
		g.Graphs = map[string]Subgraph{}
	}
	g.Graphs[name] = s
	return g
}

// Add appends nodes. Their order does not matter.
func (g *Graph) Add(nodes ...Node) *Graph {
	g.Nodes = append(g.Nodes, nodes...)
	return g
}
