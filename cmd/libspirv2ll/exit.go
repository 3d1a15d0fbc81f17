//go:build linux

package main

// #include "host.h"
import "C"

import "github.com/spirv2ll/spirv2ll/internal/host/llvm"

// exitGate is kept in C, because a host may exit where Go cannot run, as in a signal handler.
type exitGate struct{}

func (exitGate) Enter() bool { return bool(C.enter_llvm()) }
func (exitGate) Leave()      { C.leave_llvm() }

func init() { llvm.ExitGate = exitGate{} } //nolint:gochecknoinits // a library's main never runs
