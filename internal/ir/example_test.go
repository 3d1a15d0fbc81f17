package ir_test

import (
	"fmt"
	"log"

	"github.com/spirv2ll/spirv2ll/internal/ir"
)

func Example() {
	m := ir.NewModule()
	f := m.NewFunc("square", ir.I32, ir.I32)
	b := ir.NewBuilder(f)
	b.Block = f.NewBlock("entry")
	b.Ret(b.Mul(f.Params[0], f.Params[0]))
	if err := m.Verify(); err != nil {
		log.Panic(err)
	}
	fmt.Print(m)
	// Output:
	// define i32 @square(i32 %0) #0 {
	// entry:
	//   %1 = mul i32 %0, %0
	//   ret i32 %1
	// }
	//
	// attributes #0 = { nounwind }
}
