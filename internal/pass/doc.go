// Package pass holds the transformations that any target may use. Each takes a
// function that verifies and leaves one that does.
//
// None of them moves, copies into different arms, or merges a convergent
// operation, and none threads a jump: which invocations meet stays as it was.
package pass
