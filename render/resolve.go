package render

import (
	"cmp"
	"context"
	_ "embed"
	"sync"

	"github.com/spirv2ll/spirv2ll/compute"
	"github.com/spirv2ll/spirv2ll/internal/abi"
	"github.com/spirv2ll/spirv2ll/internal/picture"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
)

//go:embed resolve.spvasm
var resolveModule []byte

// resolvers has a *Pipeline for each format so far.
var resolvers sync.Map

// Resolve makes one texel of the four samples of each pixel: their mean, or of integers, the first.
func Resolve(ctx context.Context, format string, width, height int, samples, pixels []byte) error {
	f, err := formatNamed(format)
	if err := cmp.Or(err, checkSize(width, height)); err != nil {
		return err
	}
	size := int(f.Bytes)
	if bytes := width * height * size; len(pixels) < bytes || len(samples) < abi.MaxSamples*bytes {
		return options.Wrong("resolving %dx%d of %s takes %d bytes to %d, not %d to %d", width, height, f.Name, abi.MaxSamples*bytes, bytes, len(samples), len(pixels))
	}
	if picture.IsInteger(f) {
		for i := range width * height {
			copy(pixels[i*size:][:size], samples[abi.MaxSamples*i*size:])
		}
		return nil
	}
	p, err := resolver(ctx, f.Name)
	if err != nil {
		return err
	}
	source := compute.Image{Format: f.Name, Width: uint32(width), Height: uint32(height), Samples: abi.MaxSamples, Texels: compute.Buffer(samples)}
	call, err := p.Bind(compute.At(0, 0, source.Resource()))
	if err != nil {
		return err
	}
	return call.Draw(ctx, &Target{Width: width, Height: height, Colours: [][]byte{pixels}}, Draw{})
}

func resolver(ctx context.Context, format string) (*Pipeline, error) {
	found, ok := resolvers.Load(format)
	if !ok {
		fresh, err := NewPipeline(ctx, Shader{}, Shader{Module: resolveModule}, State{Colours: []Colour{{Format: format}}}, compute.Options{})
		if err != nil {
			return nil, err
		}
		found, _ = resolvers.LoadOrStore(format, fresh) // it has no code to free yet
	}
	p, _ := found.(*Pipeline)
	return p, nil
}
