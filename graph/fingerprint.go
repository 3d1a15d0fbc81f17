package graph

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spirv2ll/spirv2ll/internal/graph/plan"
)

// Tuning files store what this file computes, so it can never change for their version 1.
// It takes only what the user wrote: nothing that a compiler, or a later release, could make differently.

// moduleSum hashes a module's file. The line ends of a text do not count, since Git may change them.
func moduleSum(file []byte) [sha256.Size]byte {
	if !bytes.Contains(file, []byte{0}) {
		file = bytes.ReplaceAll(file, []byte("\r\n"), []byte("\n"))
	}
	return sha256.Sum256(file)
}

// record is a list of strings, each after its length and a colon.
type record []byte

func (r *record) add(fields ...string) {
	for _, field := range fields {
		*r = append(append(strconv.AppendInt(*r, int64(len(field)), 10), ':'), field...)
	}
}

// fingerprint hashes what each leaf computes. The order of the nodes, their
// targets, cuts and approximations, and the contents of inputs do not count.
func (f *flat) fingerprint() string {
	var r record
	for _, n := range slices.SortedFunc(slices.Values(f.Nodes), func(a, b *plan.Node) int { return cmp.Compare(a.Name, b.Name) }) {
		sum := f.written[n].sum
		r.add("node", n.Name, string(sum[:]), n.Entry)
		for _, size := range n.Groups {
			r.add("groups", strconv.FormatUint(uint64(size), 10))
		}
		for _, size := range n.Local {
			r.add("local", strconv.FormatUint(uint64(size), 10))
		}
		for _, spec := range n.Specs {
			r.add("spec", spec.Key, spec.Type, spec.Value)
		}
		for _, arg := range n.Args {
			r.addArgument(arg)
		}
		r.addVersion2(n, f.written[n].settings, f.options.CompileOptions)
		after := map[string]bool{}
		for _, earlier := range n.After {
			after[earlier.Name] = true
		}
		for _, name := range sortedKeys(after) {
			r.add("after", name)
		}
	}
	sum := sha256.Sum256(r)
	return hex.EncodeToString(sum[:])
}

// addVersion2 adds nothing for a node that a graph of version 1 can have.
func (r *record) addVersion2(n *plan.Node, settings []Settings, options []string) {
	for _, s := range append(slices.Clip(settings), Settings{CompileOptions: options}) {
		for _, option := range s.options() {
			r.add("option", option)
		}
		if s.Language != "" || s.TargetEnv != "" || s.SubgroupSize != 0 {
			r.add("settings", s.Language, s.TargetEnv, strconv.Itoa(s.SubgroupSize))
		}
	}
	if n.Indirect != nil {
		r.add("indirect", n.Indirect.Name, strconv.Itoa(n.IndirectOffset))
	}
	for _, arg := range n.Args {
		if m := arg.Image; m != nil {
			r.add("image", arg.Key, fmt.Sprint(m.Format, m.Width, m.Height, m.Depth, m.Layers, m.Levels, m.Samples))
		}
		if s := arg.Sampler; s != nil {
			r.add("sampler", arg.Key, fmt.Sprintf("%d %d %d %t", s.Min, s.Mip, s.Address, s.Unnormalized))
		}
		if arg.Named != nil {
			r.add("named", arg.Key, strings.Join(strings.Fields(arg.Named.JSON()), ""))
		}
	}
}

func (r *record) addArgument(arg plan.Arg) {
	r.add("arg", arg.Key, strconv.FormatInt(arg.LocalBytes, 10))
	if b := arg.Buffer; b != nil {
		r.add("buffer", b.Name, b.Type.String(), strconv.FormatInt(b.Bytes, 10), strconv.FormatBool(b.Input), strconv.FormatBool(b.Output))
	}
	for _, c := range arg.Constants {
		r.add("constant", string(c.Data))
	}
}
