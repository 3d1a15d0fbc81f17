package main

import (
	"encoding/json"
	"time"
)

// statsVersion numbers the format of runStats.
const statsVersion = 1

// runStats is the file that --stats writes.
type runStats struct {
	Version    int       `json:"version"`
	CompileMS  float64   `json:"compile_ms"`
	DispatchMS []float64 `json:"dispatch_ms"`
}

func (s *runStats) encode() ([]byte, error) {
	text, err := json.Marshal(s)
	return append(text, '\n'), err
}

func milliseconds(since time.Time) float64 {
	return float64(time.Since(since)) / float64(time.Millisecond)
}
