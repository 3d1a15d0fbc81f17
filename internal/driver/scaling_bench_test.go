package driver_test

import (
	"fmt"
	"testing"

	"github.com/spirv2ll/spirv2ll/internal/driver"
	"github.com/spirv2ll/spirv2ll/internal/irtest"
)

// BenchmarkScaling translates each shape at its usual size and at ten times that. Time and bytes should grow tenfold.
func BenchmarkScaling(b *testing.B) {
	for _, shape := range shapes {
		for target, name := range [...]string{driver.SPIRV: "spirv", driver.CPU: "cpu"} {
			for _, n := range []int{shape.usual, 10 * shape.usual} {
				b.Run(fmt.Sprintf("%s/%s/%d", name, shape.name, n), func(b *testing.B) {
					input := irtest.Parse(b, []byte(shape.text(n))).Encode()
					b.ReportAllocs()
					for b.Loop() {
						result, err := driver.Compile(irtest.Parse(b, input), driver.Options{Target: driver.Target(target), CPU: [...]string{"", "x86-64-v3"}[target]})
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
