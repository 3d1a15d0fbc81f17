// Command chart draws the speed-ups in the results of bench/run, as SVG.
//
//	bench/run clients --json results.json
//	go run ./tools/chart results.json > docs/performance.svg
package main

import (
	"encoding/json"
	"fmt"
	"html"
	"io"
	"math"
	"os"
	"slices"
)

type result struct {
	Case, Flavour, Runner string
	MS                    float64 // 0 if it failed
}

// speedUp returns the fastest peer's time over ours, within one flavour, or 0 if either is missing.
func speedUp(results []result, name, flavour string) float64 {
	ours, peer := math.Inf(1), math.Inf(1)
	for _, r := range results {
		switch {
		case r.Case != name || r.Flavour != flavour || r.MS == 0 || r.Runner == "native":
		case r.Runner == "spirv2ll":
			ours = r.MS
		default:
			peer = min(peer, r.MS)
		}
	}
	if math.IsInf(peer, 1) {
		return 0
	}
	return peer / ours
}

const (
	left, top, rowHeight, barHeight = 160, 46, 30, 11
	octave                          = 70 // pixels for a factor of two
	lowest, highest                 = -1, 7
)

func position(ratio float64) float64 {
	return left + (min(max(math.Log2(ratio), lowest), highest)-lowest)*octave
}

func draw(w io.Writer, results []result) {
	var names []string
	for _, r := range results {
		if !slices.Contains(names, r.Case) {
			names = append(names, r.Case)
		}
	}
	width, bottom := left+(highest-lowest)*octave+40, top+len(names)*rowHeight
	fmt.Fprintf(w, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="12">`+"\n", width, bottom+26)
	fmt.Fprintln(w, `<rect width="100%" height="100%" fill="white"/>`)
	for power := lowest; power <= highest; power++ {
		ratio, colour := math.Exp2(float64(power)), "#ddd"
		if power == 0 {
			colour = "black"
		}
		fmt.Fprintf(w, `<path d="M%g %dV%d" stroke="%s"/><text x="%[1]g" y="%[5]d" text-anchor="middle">%g×</text>`+"\n", position(ratio), top-4, bottom, colour, bottom+16, ratio)
	}
	for i, series := range []struct{ flavour, label, colour string }{
		{"vulkan", "Vulkan, against the fastest Vulkan peer", "#0072b2"},
		{"opencl", "OpenCL, against the fastest OpenCL peer", "#e69f00"},
	} {
		fmt.Fprintf(w, `<g fill="%s"><rect x="%d" y="%d" width="10" height="10"/><text x="%d" y="%d" fill="black">%s</text>`+"\n",
			series.colour, left, 6+16*i, left+16, 15+16*i, series.label)
		for row, name := range names {
			if ratio, y := speedUp(results, name, series.flavour), top+row*rowHeight+i*(barHeight+1); ratio > 0 {
				from, to := min(position(1), position(ratio)), max(position(1), position(ratio))
				fmt.Fprintf(w, `<rect x="%.1f" y="%d" width="%.1f" height="%d"/><text x="%.1f" y="%d" font-size="10" fill="black">%.1f</text>`+"\n",
					from, y, to-from, barHeight, to+4, y+barHeight-2, ratio)
			}
		}
		fmt.Fprintln(w, "</g>")
	}
	for row, name := range names {
		fmt.Fprintf(w, `<text x="%d" y="%d" text-anchor="end">%s</text>`+"\n", left-8, top+row*rowHeight+barHeight+4, html.EscapeString(name))
	}
	fmt.Fprintln(w, "</svg>")
}

func run(paths []string) error {
	var all []result
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		var file struct{ Results []result }
		if err := json.Unmarshal(text, &file); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		all = append(all, file.Results...)
	}
	draw(os.Stdout, all)
	return nil
}

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "chart:", err)
		os.Exit(1)
	}
}
