package main

import (
	"math"
	"slices"

	"github.com/spirv2ll/spirv2ll/internal/builtin/bigmath"
)

type number = bigmath.N

// A target gives the value that a polynomial should have at x, and what an
// error in it costs.
type target func(x number) (value number, weight float64)

type sample struct {
	x, value number
	weight   float64
}

// remez returns the polynomial of a degree, lowest power first, whose greatest
// weighted error on a grid over [low, high] is least, and that error.
func remez(f target, low, high float64, degree int) (coefficients []number, worst float64) {
	const perPoint = 24
	grid := make([]sample, perPoint*(degree+2))
	for i := range grid {
		angle := bigmath.Pi().Times(float64(i) + 0.5).Over(float64(len(grid)))
		x := bigmath.Cos(angle).Times(low - high).Plus(low + high).Scale(-1)
		value, weight := f(x)
		grid[i] = sample{x, value, math.Abs(weight)}
	}
	points := make([]int, degree+2)
	for i := range points {
		points[i] = i*perPoint + perPoint/2
	}
	errs := make([]float64, len(grid))
	for range 30 {
		coefficients, worst = level(grid, points), 0
		for i, s := range grid {
			y := bigmath.Of(0)
			for _, c := range slices.Backward(coefficients) {
				y = y.Mul(s.x).Add(c)
			}
			errs[i] = y.Sub(s.value).F() * s.weight
			worst = max(worst, math.Abs(errs[i]))
		}
		next := extrema(errs, len(points))
		if slices.Equal(next, points) {
			break
		}
		points = next
	}
	return coefficients, worst
}

// level solves for the polynomial whose errors at the points are equal and alternate.
func level(grid []sample, points []int) []number {
	n := len(points)
	rows := make([][]number, n)
	for i, point := range points {
		s, power := grid[point], bigmath.Of(1)
		for range n - 1 {
			rows[i] = append(rows[i], power)
			power = power.Mul(s.x)
		}
		rows[i] = append(rows[i], bigmath.Of(float64(1-i%2*2)).Over(s.weight), s.value)
	}
	// The leading minors are Vandermonde's, so no pivot is zero.
	for i, pivot := range rows {
		for j, row := range rows {
			if factor := row[i].Div(pivot[i]); j != i {
				for k := i; k <= n; k++ {
					row[k] = row[k].Sub(factor.Mul(pivot[k]))
				}
			}
		}
	}
	solution := make([]number, n-1)
	for i := range solution {
		solution[i] = rows[i][n].Div(rows[i][i])
	}
	return solution
}

// extrema returns the peak of each run of one sign, less the smaller ones at the ends.
func extrema(errs []float64, n int) []int {
	peaks := []int{0}
	for i, e := range errs {
		if last := &peaks[len(peaks)-1]; (e < 0) != (errs[*last] < 0) {
			peaks = append(peaks, i)
		} else if math.Abs(e) > math.Abs(errs[*last]) {
			*last = i
		}
	}
	for len(peaks) > n {
		if math.Abs(errs[peaks[0]]) < math.Abs(errs[peaks[len(peaks)-1]]) {
			peaks = peaks[1:]
		} else {
			peaks = peaks[:len(peaks)-1]
		}
	}
	return peaks
}
