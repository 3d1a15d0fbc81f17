package main

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
)

const pixels, batchSize = 5 * 7, 64

const font = `
.###. ..#.. .###. ####. ...#. ##### ..##. ##### .###. .###.
#...# .##.. #...# ....# ..##. #.... .#... ....# #...# #...#
#...# ..#.. ....# ....# .#.#. ####. #.... ...#. #...# #...#
#...# ..#.. ...#. .###. #..#. ....# ####. ..#.. .###. .####
#...# ..#.. ..#.. ....# ##### ....# #...# ..#.. #...# ....#
#...# ..#.. .#... ....# ...#. #...# #...# .#... #...# ...#.
.###. .###. ##### ####. ...#. .###. .###. .#... .###. .##..`

// noisy draws a digit with noise.
func noisy(random *rand.Rand, digit int) []float64 {
	rows, picture := strings.Fields(font), make([]float64, pixels)
	for i := range picture {
		picture[i] = 0.25 * random.NormFloat64()
		if rows[i/5*10+digit][i%5] == '#' {
			picture[i]++
		}
	}
	return picture
}

// batch has the digit i%10 in row i.
func batch(seed uint64) (rows []float64) {
	random := rand.New(rand.NewPCG(seed, 1))
	for i := range batchSize {
		rows = append(rows, noisy(random, i%10)...)
	}
	return rows
}

// layer has a row of weights for each input, and then the biases.
type layer struct {
	inputs, units int
	weights       []float64
}

// train fits the network by stochastic gradient descent on the cross-entropy.
func train() []*layer {
	random := rand.New(rand.NewPCG(0, 2))
	layers := []*layer{{inputs: pixels, units: 32}, {inputs: 32, units: 32}, {inputs: 32, units: 10}}
	for _, l := range layers {
		for range (l.inputs + 1) * l.units {
			l.weights = append(l.weights, random.NormFloat64()/math.Sqrt(float64(l.inputs)))
		}
	}
	for step := range 20000 {
		learn(layers, noisy(random, step%10), step%10)
	}
	return layers
}

// learn takes one step for the layers, and returns the loss's gradient by their input.
func learn(layers []*layer, input []float64, digit int) []float64 {
	const rate = 0.01
	l := layers[0]
	input, output := append(slices.Clone(input), 1), make([]float64, l.units)
	for i, weight := range l.weights {
		output[i%l.units] += weight * input[i/l.units]
	}
	var gradient []float64
	if len(layers) == 1 {
		gradient = softmax(output)
		gradient[digit]--
	} else {
		for i, sum := range output {
			output[i] = math.Tanh(sum)
		}
		gradient = learn(layers[1:], output, digit)
		for i, y := range output {
			gradient[i] *= 1 - y*y
		}
	}
	back := make([]float64, len(input))
	for i, weight := range l.weights {
		back[i/l.units] += weight * gradient[i%l.units]
		l.weights[i] -= rate * input[i/l.units] * gradient[i%l.units]
	}
	return back[:l.inputs]
}

func softmax(scores []float64) []float64 {
	odds, top, total := make([]float64, len(scores)), slices.Max(scores), 0.0
	for i, score := range scores {
		odds[i] = math.Exp(score - top)
		total += odds[i]
	}
	for i := range odds {
		odds[i] /= total
	}
	return odds
}
