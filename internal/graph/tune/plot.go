package tune

import (
	"fmt"
	"html"
	"math"
)

// The size of the plot, and of the margin round its axes.
const width, height, margin = 640, 420, 56

// axis maps values to pixels.
type axis struct{ low, high, from, to float64 }

func (a axis) at(value float64) float64 {
	return a.from + (a.to-a.from)*min(max((value-a.low)/(a.high-a.low), 0), 1)
}

// ticks returns round values along the axis.
func (a axis) ticks() (values []float64) {
	low, high := min(a.low, a.high), max(a.low, a.high)
	step := math.Pow(10, math.Floor(math.Log10((high-low)/4)))
	for _, factor := range [...]float64{2, 2.5, 2} {
		if (high-low)/step > 8 {
			step *= factor
		}
	}
	for i := math.Ceil(low / step); i*step <= high+step/1e6 && len(values) < 20; i++ {
		values = append(values, i*step)
	}
	return values
}

// errorAxis runs from no error on the left to well past the limit.
func (b Bound) errorAxis() (a axis, title string) {
	a = axis{from: margin, to: width - margin/2}
	switch b.Metric {
	case PSNR:
		a.low, a.high, title = b.Limit+40, max(0, b.Limit-20), "PSNR (dB)"
	case RelativeError:
		a.low, a.high, title = 0, 2*b.Limit, "relative error"
	default:
		a.low, a.high, title = 1, max(0, min(2*b.Limit-1, 0.99)), "agreement of the top result"
	}
	return a, title
}

// Plot draws speed against error as SVG. A trial beyond an axis is drawn at its end.
func Plot(b Bound, trials []Trial, chosen Trial) []byte {
	x, title := b.errorAxis()
	y := axis{0, 1.1, height - margin, margin}
	for _, t := range trials {
		y.high = max(y.high, 1.1*t.Speedup)
	}
	out := fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" font-family="sans-serif" font-size="12">`+"\n", width, height)
	out = append(out, `<rect width="100%" height="100%" fill="white"/>`+"\n"...)
	line := func(x1, y1, x2, y2 float64, style string) {
		out = fmt.Appendf(out, `<line x1="%.1f" y1="%.1f" x2="%.1f" y2="%.1f" %s/>`+"\n", x1, y1, x2, y2, style)
	}
	text := func(x, y float64, anchor, words string) {
		out = fmt.Appendf(out, `<text x="%.1f" y="%.1f" text-anchor="%s">%s</text>`+"\n", x, y, anchor, html.EscapeString(words))
	}
	dot := func(t Trial, radius int, fill string) {
		out = fmt.Appendf(out, `<circle cx="%.1f" cy="%.1f" r="%d" fill="%s"><title>%s</title></circle>`+"\n",
			x.at(t.Value), y.at(t.Speedup), radius, fill, html.EscapeString(fmt.Sprintf("%.2f× at %.4g: %v", t.Speedup, t.Value, t.Choice)))
	}
	for _, value := range x.ticks() {
		line(x.at(value), y.from, x.at(value), y.to, `stroke="#e5e5e5"`)
		text(x.at(value), y.from+16, "middle", fmt.Sprintf("%.4g", value))
	}
	for _, value := range y.ticks() {
		line(x.from, y.at(value), x.to, y.at(value), `stroke="#e5e5e5"`)
		text(x.from-6, y.at(value)+4, "end", fmt.Sprintf("%.3g×", value))
	}
	line(x.at(b.Limit), y.from, x.at(b.Limit), y.to, `stroke="#333" stroke-dasharray="5 4"`)
	text(x.at(b.Limit), y.to-6, "middle", "limit")
	text((x.from+x.to)/2, height-16, "middle", title)
	text(x.from, 24, "start", "Speed over the exact graph. Blue is within the limit, grey is not, and orange is the choice.")
	for _, t := range trials {
		dot(t, 3, map[bool]string{true: "#1f6fb2", false: "#999"}[b.holds(t.Value)])
	}
	dot(chosen, 6, "#e07000")
	return append(out, "</svg>\n"...)
}
