package randprog

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/cpu"

	"github.com/spirv2ll/spirv2ll"
	"github.com/spirv2ll/spirv2ll/compute"
	"github.com/spirv2ll/spirv2ll/internal/host/hostmem/fenced"
	"github.com/spirv2ll/spirv2ll/internal/pipeline"
)

// defaultSubgroupSize is the documented width of a shader that can observe it.
const defaultSubgroupSize = 32

// widestCPU has AVX-512. Without that, its IR is compiled for the machine at hand.
const widestCPU = "x86-64-v4"

// Config is one way to compile a program.
type Config struct {
	Lanes     int // 0 leaves the choice to the translator
	Yield     bool
	BoundsOff bool
	CPU       string
	Without   []string // optional passes
	// Specialised folds the arguments or push constants into the code. No flag does that.
	Specialised bool
}

// Configs lists every width, and the translator's own choice twice, with each
// barrier mode that matters. Bounds policies, processors and specialising take turns.
func (p *Program) Configs() (configs []Config) {
	hasBarrier := slices.ContainsFunc(p.arms(), func(a *arm) bool {
		return slices.ContainsFunc(a.stmts, func(s *stmt) bool { return s.kind == barrierStmt })
	})
	for i, lanes := range append([]int{0, 0}, Widths...) {
		turn := i + p.variables
		c := Config{Lanes: lanes, BoundsOff: p.inBounds && turn%3 == 0, Specialised: turn%4 == 0}
		if cpu.X86.HasAVX2 {
			c.CPU = [...]string{widestCPU, "x86-64-v3", widestCPU, "x86-64-v3", "x86-64-v2"}[turn%5]
		}
		configs = append(configs, c)
		if hasBarrier {
			c.Yield = true
			configs = append(configs, c)
		}
	}
	return configs
}

// IsPortable reports whether any Vulkan implementation must give the same results, with buffers alone.
func (p *Program) IsPortable() bool {
	hasImages := slices.ContainsFunc(p.buffers, func(m *memory) bool { return m.form == inImage })
	return p.inBounds && !p.isKernel && !p.hasOddWidths && p.floatModes == nil && !hasImages
}

// Trial is a module with its inputs and the results that it must give.
type Trial struct {
	Config
	Assembly      string
	IsKernel      bool
	Local, Groups [3]uint32
	Uniforms      []uint32
	Before, After [][]byte // by binding or argument
	Images        map[int]Image
}

// Image is the shape of a binding that is no buffer.
type Image struct {
	Format        string
	Width, Height uint32
}

// Trial returns nil if the program is not well defined under the configuration,
// which happens only once it has been shrunk.
func (p *Program) Trial(c Config) *Trial {
	e := p.evaluate(cmp.Or(c.Lanes, defaultSubgroupSize))
	if e.flaw != nil {
		return nil
	}
	t := &Trial{Config: c, Assembly: p.assembly(e.wrapped), IsKernel: p.isKernel, Local: p.local, Groups: p.groups, Uniforms: p.uniforms}
	t.Images = map[int]Image{}
	for binding, m := range p.buffers {
		t.Before = append(t.Before, m.encode(func(i int) uint64 { return m.initial[i] }))
		t.After = append(t.After, m.encode(func(i int) uint64 { return e.shared[m.id][i].bits }))
		if m.form == inImage {
			format, _ := m.imageFormat()
			t.Images[binding] = Image{format, imageWidth, uint32(m.length / imageWidth)}
		}
	}
	return t
}

// Run compiles and runs the trial in this process, and checks the results.
func (t *Trial) Run(ctx context.Context) error { return t.run(ctx, t.translate) }

func (t *Trial) run(ctx context.Context, translate pipeline.Translator) error {
	options := compute.Options{Lanes: t.Lanes, CPU: t.CPU, DisablePasses: t.Without, Translator: translate}
	if t.CPU == widestCPU && !cpu.X86.HasAVX512VL {
		options.CPU, options.Tune = "", "avx512"
	}
	if t.Yield {
		options.Barrier = spirv2ll.BarrierYield
	}
	if t.BoundsOff {
		options.Bounds = spirv2ll.BoundsOff
	}
	program := compute.NewProgram([]byte(t.Assembly), options)
	defer program.Close()
	kernel, err := program.Compile(ctx, compute.Entry{Local: t.Local})
	if err != nil {
		return err
	}
	for _, side := range []fenced.Side{fenced.End, fenced.Start} {
		if err := t.dispatch(ctx, kernel, side); err != nil {
			return err
		}
	}
	return nil
}

// dispatch runs the kernel with one side of each buffer against a page that faults.
func (t *Trial) dispatch(ctx context.Context, kernel *compute.Kernel, side fenced.Side) error {
	var held []*fenced.Buffer
	var buffers [][]byte
	for _, data := range t.Before {
		b, err := fenced.Copy(data, side, 1) // a size is a multiple of its element's
		if err != nil {
			return err
		}
		defer b.Free()
		held, buffers = append(held, b), append(buffers, b.Data)
	}
	call, err := kernel.Bind(t.bindings(buffers)...)
	if err != nil {
		return err
	}
	if err := call.Dispatch(ctx, compute.Launch{Groups: t.Groups[:]}); err != nil {
		return err
	}
	for i, b := range held {
		if !b.IsIntact() {
			return fmt.Errorf("wrong result: a store went outside buffer %d", i)
		}
	}
	return t.Check(buffers)
}

func (t *Trial) bindings(buffers [][]byte) (list []compute.Binding) {
	if !t.IsKernel {
		for i, data := range buffers {
			resource := compute.Buffer(data)
			if image, ok := t.Images[i]; ok {
				resource = compute.Image{Format: image.Format, Width: image.Width, Height: image.Height, Texels: resource}.Resource()
			}
			list = append(list, compute.At(0, uint32(i), resource))
		}
		return append(list, compute.Push(compute.Buffer(t.Uniforms)))
	}
	for _, data := range buffers {
		list = append(list, compute.Arg(len(list), compute.Buffer(data)))
	}
	for _, n := range t.Uniforms {
		list = append(list, compute.Arg(len(list), compute.Value(n)))
	}
	return list
}

// Check compares the buffers that a run left with those that it should have.
func (t *Trial) Check(buffers [][]byte) error {
	for i, want := range t.After {
		got := buffers[i]
		if len(got) != len(want) {
			return fmt.Errorf("wrong result: buffer %d has %d bytes, not %d", i, len(got), len(want))
		}
		for at := 0; at < len(want); at += 4 {
			if end := min(at+4, len(want)); !bytes.Equal(got[at:end], want[at:end]) {
				return fmt.Errorf("wrong result: buffer %d has % x at byte %d, not % x", i, got[at:end], at, want[at:end])
			}
		}
	}
	return nil
}

// Write saves program.spvasm in dir, and N.in and N.want for each buffer. It
// returns the flags of spirv2ll run that, from there, bind them and save N.got.
func (t *Trial) Write(dir string) (flags []string, err error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	triple := func(n [3]uint32) string { return fmt.Sprintf("%d,%d,%d", n[0], n[1], n[2]) }
	files := map[string][]byte{"program.spvasm": []byte(t.Assembly)}
	flags = []string{"--groups", triple(t.Groups)}
	for i := range t.Before {
		in := fmt.Sprintf("%d.in", i)
		files[in], files[fmt.Sprintf("%d.want", i)] = t.Before[i], t.After[i]
		if image, ok := t.Images[i]; ok {
			in = fmt.Sprintf("image:%s,%dx%d+%s", image.Format, image.Width, image.Height, in)
		}
		if t.IsKernel {
			flags = append(flags, "--arg", in, "--save", fmt.Sprintf("%d=%[1]d.got", i))
		} else {
			flags = append(flags, "--bind", fmt.Sprintf("0:%d=%s", i, in), "--save", fmt.Sprintf("0:%d=%[1]d.got", i))
		}
	}
	if t.IsKernel {
		flags = append(flags, "--local", triple(t.Local))
		for _, n := range t.Uniforms {
			flags = append(flags, "--arg", fmt.Sprint("u32:", n))
		}
	} else {
		files["push.in"], _ = binary.Append(nil, binary.LittleEndian, t.Uniforms)
		flags = append(flags, "--push", "push.in")
	}
	for name, data := range files {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o666); err != nil {
			return nil, err
		}
	}
	return flags, nil
}

// Flags spells the configuration for spirv2ll run.
func (c Config) Flags() (flags []string) {
	if c.Lanes != 0 {
		flags = append(flags, "--lanes", fmt.Sprint(c.Lanes))
	}
	if c.Yield {
		flags = append(flags, "--barrier", "yield")
	}
	if c.BoundsOff {
		flags = append(flags, "--bounds", "off")
	}
	for _, name := range c.Without {
		flags = append(flags, "--disable-pass", name)
	}
	if c.CPU != "" {
		flags = append(flags, "--cpu", c.CPU)
	}
	return flags
}

// String is the flags, and what they cannot say.
func (c Config) String() string {
	words := c.Flags()
	if c.Specialised {
		words = append(words, "(specialised)")
	}
	return strings.Join(words, " ")
}

// Sample picks n of the configurations, or all if n is 0. Successive seeds get different ones.
func Sample(configs []Config, seed uint64, n int) (sample []Config) {
	if n <= 0 || n >= len(configs) {
		return configs
	}
	for i := range n {
		sample = append(sample, configs[(int(seed%uint64(len(configs)))+i*len(configs)/n)%len(configs)])
	}
	return sample
}

// OptionalPasses lists those of the cpu target, in order.
func OptionalPasses() (names []string) {
	for _, p := range pipeline.Passes(spirv2ll.TargetCPU) {
		if p.IsOptional && !slices.Contains(names, p.Name) {
			names = append(names, p.Name)
		}
	}
	return names
}

// WithoutEach returns a configuration for each optional pass, which leaves out that one too. The given ones take turns.
func WithoutEach(configs []Config) (each []Config) {
	for i, name := range OptionalPasses() {
		c := configs[i%len(configs)]
		c.Without = append(slices.Clip(c.Without), name)
		each = append(each, c)
	}
	return each
}
