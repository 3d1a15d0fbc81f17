package datafile

import (
	"path/filepath"
	"strings"
)

// Array is numbers in memory, with the last dimension varying fastest.
type Array struct {
	Type  Type
	Shape []int
	Data  []byte
}

// MaxBytes is the size of the largest array.
const MaxBytes = 1 << 40

// ShapeBytes returns the size of an array, unless it is negative or too large.
func ShapeBytes(t Type, shape []int) (n int, ok bool) {
	n = t.Size()
	for _, extent := range shape {
		if extent < 0 || extent > 0 && n > MaxBytes/extent {
			return 0, false
		}
		n *= extent
	}
	return n, true
}

// Decode reads a file by the extension of its name. Any but .npy and .png is bytes without a type.
func Decode(name string, data []byte) (Array, error) {
	switch strings.ToLower(filepath.Ext(name)) {
	case ".npy":
		return DecodeNPY(data)
	case ".png":
		return DecodePNG(data)
	}
	return Array{Shape: []int{len(data)}, Data: data}, nil
}
