package randprog

import "slices"

// collective is what a subgroupStmt does with its first operand.
type collective uint8

const (
	reduce collective = iota // by stmt.op, as are the scans
	inclusiveScan
	exclusiveScan
	broadcastFirst
	shuffle // from the lane args[1]
	allEqual
	elect
	voteAll
	voteAny
	ballot
)

func (e *evaluator) subgroups(s *stmt, active lanes) {
	for len(active) > 0 {
		end, _ := slices.BinarySearch(active, (active[0]/e.subgroupSize+1)*e.subgroupSize)
		e.subgroup(s, active[:end])
		active = active[end:]
	}
}

func (e *evaluator) subgroup(s *stmt, members lanes) {
	inputs, sources := make([]value, len(members)), make([]int, len(members))
	for k, i := range members {
		inputs[k] = e.eval(s.args[0], i)
		if s.collective == shuffle {
			sources[k] = slices.Index(members, i-i%e.subgroupSize+int(e.eval(s.args[1], i)[0]))
			if sources[k] < 0 {
				e.object(undefined, nil)
				return
			}
		}
	}
	for k, i := range members {
		var v value
		switch s.collective {
		case reduce:
			v = combine(s, inputs)
		case inclusiveScan:
			v = combine(s, inputs[:k+1])
		case exclusiveScan:
			v = combine(s, inputs[:k])
		case broadcastFirst, shuffle:
			v = inputs[sources[k]]
		case allEqual:
			v[0] = truth(!slices.ContainsFunc(inputs, func(x value) bool { return x != inputs[0] }))
		case elect:
			v[0] = truth(k == 0)
		case voteAll:
			v[0] = truth(!slices.Contains(inputs, value{}))
		case voteAny:
			v[0] = truth(slices.Contains(inputs, value{1}))
		case ballot:
			for j, member := range members {
				lane := member % e.subgroupSize
				v[lane/32] |= inputs[j][0] << (lane % 32)
			}
		}
		e.values[i][s.result.id] = v
	}
}

func combine(s *stmt, inputs []value) (v value) {
	t := s.result.typ
	for k := range t.components {
		v[k] = truncate(s.op.identity(t.bits), t.bits)
		for _, x := range inputs {
			v[k] = truncate(s.op.eval(operands{a: v[k], b: x[k], bits: t.bits}), t.bits)
		}
	}
	return v
}
