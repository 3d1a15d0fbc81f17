package main

import (
	"context"
	"fmt"
)

func Example() {
	fmt.Println(run(context.Background(), "../saxpy.spvasm"))
	// Output:
	// it takes [binding 0:0 (x) push constants (Push) binding 0:1 (y)]
	// y: 0 5 ... 4995
	// <nil>
}
