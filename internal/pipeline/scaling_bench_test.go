package pipeline_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/spirv2ll/spirv2ll/internal/pipeline"
	"github.com/spirv2ll/spirv2ll/internal/pipeline/options"
	"github.com/spirv2ll/spirv2ll/internal/testkit/irtest"
)

// BenchmarkScaling translates each shape at its usual size and at ten times that. Time and bytes should grow tenfold.
func BenchmarkScaling(b *testing.B) {
	for _, shape := range shapes {
		for target, name := range [...]string{options.SPIRV: "spirv", options.CPU: "cpu"} {
			for _, n := range []int{shape.usual, 10 * shape.usual} {
				b.Run(fmt.Sprintf("%s/%s/%d", name, shape.name, n), func(b *testing.B) {
					input := irtest.Parse(b, []byte(shape.text(n))).Encode()
					b.ReportAllocs()
					for b.Loop() {
						result, err := pipeline.Compile(context.Background(), irtest.Parse(b, input), pipeline.Options{Target: options.Target(target), CPU: [...]string{"", "x86-64-v3"}[target]})
						if err != nil {
							b.Fatal(err)
						}
						result.Module.AppendLL(nil, 0)
					}
				})
			}
		}
	}
}
