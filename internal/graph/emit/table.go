package emit

import (
	"encoding/json"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/graph/kernel"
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
	Buffer string `json:"buffer"`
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
		t.Steps = append(t.Steps, describeStep(step, s.Codes[i]))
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

func describeStep(step *plan.Step, code *kernel.Code) tableStep {
	row := tableStep{Name: step.Name, After: step.After}
	if code == nil {
		row.Clear = step.Uses[0].Buffer.Name
		return row
	}
	k := step.Kernel
	row.Target, row.Symbol, row.Groups, row.Local, row.ArenaBytes = plan.TargetNames[k.Target], code.Symbol, k.Grid.Groups, k.Grid.Local, code.ArenaBytes
	for _, b := range code.Slots {
		row.Slots = append(row.Slots, tableEntry{b.Name, step.Use(b).Reads, step.Use(b).Writes})
	}
	return row
}
