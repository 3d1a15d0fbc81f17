package lower

import "github.com/spirv2ll/spirv2ll/spirv"

// What a step may make, in instructions of IR, counting those that it drops again.
const (
	// baseBudget takes a few seconds and up to a gigabyte.
	baseBudget = 2 << 20
	// Each of the module's instructions adds so many, so that a large module is not refused for its size.
	loweringGrowth = 16
	targetGrowth   = 256
	// scalarsPerValue is how many scalars of a constant cost as much, at each use, as an instruction.
	scalarsPerValue = 4
)

func (p *Program) budget(growth int64) int64 {
	return baseBudget + growth*int64(len(p.Source.Instructions))
}

// Bounded runs a target's work on p, and refuses the module if that makes far more code than its size explains.
func (p *Program) Bounded(work func() error) (err error) {
	if limit := p.budget(targetGrowth); !p.Module.Bounded(limit, func() { err = work() }) {
		return p.Source.Errorf(spirv.OverLimit, nil, "the module grows to more than %d instructions as calls and composites are expanded", limit)
	}
	return err
}

// BoundedKernel is Bounded for work on the one kernel at pos, whose limit does not grow with the module.
func (p *Program) BoundedKernel(pos uint32, work func() error) (err error) {
	if !p.Module.Bounded(baseBudget, func() { err = work() }) {
		return p.Errorf(spirv.OverLimit, pos, "the code grows too large as calls and composites are expanded: "+
			"the limit is %d instructions for a kernel, and there is one for the module", baseBudget)
	}
	return err
}
