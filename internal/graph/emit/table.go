package emit

import (
	"encoding/json"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/graph/plan"
)

// tableVersion numbers the format of the launch table, which docs/graph.md describes.
const tableVersion = 1

type table struct {
	Version      int           `json:"version"`
	ScratchBytes int64         `json:"scratch_bytes"`
	Buffers      []tableBuffer `json:"buffers"`
	Steps        []tableStep   `json:"steps"`
}

type tableBuffer struct {
	Name          string `json:"name"`
	Bytes         int64  `json:"bytes"`
	Input         bool   `json:"input,omitempty"`
	Output        bool   `json:"output,omitempty"`
	ScratchOffset *int64 `json:"scratch_offset,omitempty"`
}

type tableStep struct {
	Name       string       `json:"name"`
	After      []int        `json:"after,omitempty"`
	Clear      string       `json:"clear,omitempty"`
	Target     string       `json:"target,omitempty"`
	Symbol     string       `json:"symbol,omitempty"`
	Groups     [3]uint32    `json:"groups,omitzero"`
	Local      [3]uint32    `json:"local,omitzero"`
	ArenaBytes uint64       `json:"arena_bytes,omitempty"`
	Slots      []tableEntry `json:"slots,omitempty"`
}

type tableEntry struct {
	Kind   string `json:"kind,omitempty"`
	Buffer string `json:"buffer,omitempty"`
	Reads  bool   `json:"reads,omitempty"`
	Writes bool   `json:"writes,omitempty"`
}

// Table returns the launch table as JSON.
func (s *Split) Table() ([]byte, error) {
	t, buffers := table{Version: tableVersion, ScratchBytes: s.ScratchBytes, Steps: []tableStep{}}, slices.Clone(s.Ports)
	for i, step := range s.Steps {
		for _, u := range step.Uses {
			if !slices.Contains(buffers, u.Buffer) {
				buffers = append(buffers, u.Buffer)
			}
		}
		t.Steps = append(t.Steps, describeStep(step, s.launches[i]))
	}
	for _, b := range buffers {
		row := tableBuffer{Name: b.Name, Bytes: b.Bytes, Input: b.Input, Output: b.Output}
		if b.IsInternal() {
			row.ScratchOffset = new(s.Offsets[b])
		}
		t.Buffers = append(t.Buffers, row)
	}
	text, err := json.MarshalIndent(t, "", "  ")
	return append(text, '\n'), err
}

func describeStep(step *plan.Step, l *launch) tableStep {
	row := tableStep{Name: step.Name, After: step.After}
	if l == nil {
		row.Clear = step.Uses[0].Buffer.Name
		return row
	}
	row.Target, row.Symbol, row.Groups, row.Local, row.ArenaBytes = plan.TargetNames[step.Target()], l.symbol, step.Grid().Groups, step.Grid().Local, l.arenaBytes
	for _, s := range l.slots {
		entry := tableEntry{Kind: s.kindName()}
		if b := s.elements[0].Buffer; b != nil && !s.isArray {
			entry.Buffer, entry.Reads, entry.Writes = b.Name, step.Use(b).Reads, step.Use(b).Writes
		}
		row.Slots = append(row.Slots, entry)
	}
	return row
}

// kindName is empty for the address and the size of a buffer.
func (s slot) kindName() string {
	switch {
	case s.isArray:
		return "array"
	case s.elements[0].Data != nil:
		return "constants"
	}
	return map[abi.ParamKind]string{abi.Local: "local", abi.ImageHandle: "image", abi.SamplerHandle: "sampler", abi.SampledImageHandle: "sampled_image"}[s.kind]
}
