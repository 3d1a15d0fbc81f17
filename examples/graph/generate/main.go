// Command generate makes the data of the example graphs, in the folder that it is given.
package main

import (
	"fmt"
	"math"
	"os"
	"path/filepath"

	"github.com/spirv2ll/spirv2ll/internal/host/atomicfile"
	"github.com/spirv2ll/spirv2ll/internal/host/datafile"
)

//go:generate go run . ../data

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: generate DIR")
		os.Exit(2)
	}
	if err := generate(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, "generate:", err)
		os.Exit(1)
	}
}

func generate(dir string) error {
	var files []atomicfile.File
	add := func(name string, data []byte) {
		files = append(files, atomicfile.File{Path: filepath.Join(dir, name), Data: data})
	}
	wave := make([]float64, 1000)
	for i := range wave {
		wave[i] = math.Sin(float64(i) / 40)
	}
	add("wave.npy", floats(wave, len(wave)))
	for i, l := range train() {
		number := uint64(i + 1)
		picture, err := datafile.EncodePNG(hills(number))
		if err != nil {
			return err
		}
		add(fmt.Sprintf("hills%d.png", number), picture)
		add(fmt.Sprintf("digits%d.npy", number), floats(batch(number), batchSize, pixels))
		add(fmt.Sprintf("weights%d.npy", number), floats(l.weights, l.inputs+1, l.units))
	}
	return atomicfile.Write(files...)
}

func floats(values []float64, shape ...int) []byte {
	a := datafile.Array{Type: datafile.F32, Shape: shape}
	for _, x := range values {
		a.Data = a.Type.Append(a.Data, a.Type.Round(x))
	}
	return datafile.EncodeNPY(a)
}
