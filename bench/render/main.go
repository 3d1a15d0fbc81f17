// Command render draws with package render and with a Vulkan driver for the CPU, checks that the
// pictures agree, and times both. docs/render.md has the commands and the results.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spirv2ll/spirv2ll/internal/host/toolchain"
	"github.com/spirv2ll/spirv2ll/render"
)

const width, height = 1920, 1080

var (
	corpus  = flag.String("corpus", "", "in place of timing, compare the pictures of the fragment shaders under `DIR`")
	every   = flag.Int("every", 1, "take every `N`th of those")
	only    = flag.String("only", "", "time only the scene `NAME`")
	lanes   = flag.Int("lanes", 0, "give our shaders `N` lanes")
	cpuTime = flag.Bool("cpu", false, "count the processor time of all threads, which other work on the machine disturbs less")
	frames  = flag.Int("frames", 15, "take the median of `N` frames")
)

func main() {
	flag.Parse()
	if err := run(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, "render:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	if *every < 1 || *frames < 1 {
		return errors.New("-every and -frames are at least 1")
	}
	dir, err := os.MkdirTemp("", "render")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	p := peer{filepath.Join(dir, "peer"), dir}
	if said, err := exec.CommandContext(ctx, "cc", "-O1", "-o", p.program, "bench/render/peer/peer.c", "-lvulkan").CombinedOutput(); err != nil {
		return fmt.Errorf("building the peer, from the root of the checkout: %w\n%s", err, said)
	}
	if *corpus != "" {
		return compareCorpus(ctx, p)
	}
	scenes, err := benchmarks(ctx)
	if err != nil {
		return err
	}
	scenes = slices.DeleteFunc(scenes, func(s *scene) bool { return !strings.Contains(s.name, *only) })
	if len(scenes) == 0 {
		return fmt.Errorf("there is no scene %q", *only)
	}
	fmt.Println("scene  ours ms  peer ms  peer, 512 bits  ratio to the better  pixels apart  our MiB beside the attachments")
	product := 1.0
	for _, s := range scenes {
		ratio, err := race(ctx, p, s)
		if err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
		product *= ratio
	}
	fmt.Printf("geometric mean %.2f\n", math.Pow(product, 1/float64(len(scenes))))
	return nil
}

// median is that of the last frames. Those before them have had code generated.
func (d drawn) median() float64 {
	last := slices.Sorted(slices.Values(d.times[len(d.times)-*frames:]))
	return last[len(last)/2]
}

func race(ctx context.Context, p peer, s *scene) (ratio float64, err error) {
	const warming = 2
	ours, err := s.ours(ctx, warming+*frames, 2*time.Second, *lanes)
	narrow, narrowErr := p.draw(ctx, s, warming+*frames)
	if err := errors.Join(err, narrowErr); err != nil {
		return 0, err
	}
	difference, agrees, err := s.compare(ours, narrow)
	if !agrees {
		return 0, errors.Join(err, fmt.Errorf("the pictures disagree: %v", difference))
	}
	// lavapipe's wide vectors are not its default, and count only where they draw the same.
	wideTime := math.Inf(1)
	if wide, err := p.draw(ctx, s, warming+*frames, "LP_NATIVE_VECTOR_WIDTH=512"); err == nil {
		if _, agrees, _ := s.compare(ours, wide); agrees {
			wideTime = wide.median()
		}
	}
	ratio = min(narrow.median(), wideTime) / ours.median()
	fmt.Printf("%-5s %8.2f %8.2f %15.2f %20.2f %13d %31.1f\n", s.name, ours.median(), narrow.median(), wideTime, ratio, difference.Wrong, ours.workingMiB)
	return ratio, nil
}

func benchmarks(ctx context.Context) (scenes []*scene, err error) {
	shader := func(path string) []byte {
		text, readErr := os.ReadFile(path)
		out, compileErr := toolchain.Compile(ctx, toolchain.Source{Text: text, Path: path}, toolchain.Route{})
		err = errors.Join(err, readErr, compileErr)
		return out.SPIRV
	}
	cover := shader("bench/render/cover.vert")
	positions, normals, indices := knot()
	scenes = []*scene{
		{name: "march", vertex: cover, fragment: shader("examples/shaders/rings.frag"), push: render.Bytes([]float32{0.4})},
		{name: "post", vertex: cover, fragment: shader("bench/render/post.frag"), resources: []resource{texture(0, 0, width, height)}},
		{
			name: "mesh", vertex: shader("bench/render/mesh.vert"), fragment: shader("bench/render/mesh.frag"), isSolid: true, push: render.Bytes(camera()),
			attributes: [][]byte{render.Bytes(positions), render.Bytes(normals)}, indices: render.Bytes(indices),
		},
	}
	for _, s := range scenes {
		s.width, s.height = width, height
	}
	return scenes, err
}

// texture has waves of another direction in each channel, which join up where it repeats.
func texture(set, binding uint32, width, height int) resource {
	r := resource{kind: "texture", set: set, binding: binding, width: width, height: height}
	for i := range 4 * width * height {
		x, y, channel := float64(i/4%width)/float64(width), float64(i/4/width)/float64(height), float64(i%4)
		waves := float64(1 + width/64)
		r.data = append(r.data, byte(135+110*math.Sin(2*math.Pi*waves*(x*(channel-1)+y*(2-channel))+channel)))
	}
	return r
}

// camera is at z = 7 and looks at the origin, with y up. Its matrix is by columns.
func camera() []float32 {
	const focal, near, far, distance = 1.9, 1.0, 20.0, 7.0
	const depth = far / (far - near)
	return []float32{focal * height / width * 1.5, 0, 0, 0, 0, -focal, 0, 0, 0, 0, -depth, -1, 0, 0, depth * (distance - near), distance}
}

type vector [3]float64

func (v vector) plus(scale float64, w vector) vector {
	return vector{v[0] + scale*w[0], v[1] + scale*w[1], v[2] + scale*w[2]}
}

func (v vector) unit() vector { return vector{}.plus(1/math.Sqrt(v[0]*v[0]+v[1]*v[1]+v[2]*v[2]), v) }

func (v vector) cross(w vector) vector {
	return vector{v[1]*w[2] - v[2]*w[1], v[2]*w[0] - v[0]*w[2], v[0]*w[1] - v[1]*w[0]}
}

func (v vector) floats() [3]float32 { return [3]float32{float32(v[0]), float32(v[1]), float32(v[2])} }

// knot is a tube of 100,000 triangles along a trefoil.
func knot() (positions, normals [][3]float32, indices []uint32) {
	const rings, sides, radius = 625, 80, 0.62
	curve := func(t float64) vector {
		return vector{(2 + 0.9*math.Cos(3*t)) * math.Cos(2*t), (2 + 0.9*math.Cos(3*t)) * math.Sin(2*t), 0.9 * math.Sin(3*t)}
	}
	for ring := range uint32(rings) {
		t := 2 * math.Pi * float64(ring) / rings
		along := curve(t+1e-4).plus(-1, curve(t)).unit()
		across := along.cross(vector{2: 1}).unit()
		for side := range uint32(sides) {
			sin, cos := math.Sincos(2 * math.Pi * float64(side) / sides)
			normal := vector{}.plus(cos, across).plus(sin, along.cross(across))
			positions, normals = append(positions, curve(t).plus(radius, normal).floats()), append(normals, normal.floats())
			at := func(onward, round uint32) uint32 { return (ring+onward)%rings*sides + (side+round)%sides }
			indices = append(indices, at(0, 0), at(0, 1), at(1, 1), at(0, 0), at(1, 1), at(1, 0))
		}
	}
	return positions, normals, indices
}
