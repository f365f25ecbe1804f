package dpucode

import "slices"

// hoistFromLocks puts arithmetic that the source has before a lock back before it. WebAssembly's code computes a value
// where it is used, so it would hold a mutex for longer than a DPU's code does, and every tasklet would wait for that.
func (t *translator) hoistFromLocks() {
	isLabel := map[int]bool{}
	for _, step := range t.labels {
		isLabel[step] = true
	}
	var steps []step
	places := make([]int, len(t.steps)+1)
	for i, s := range t.steps {
		if places[i] = len(steps); s.code == opRoutine && t.calls[s.immediate].callee == int(Lock) {
			end := i + 1
			for !isLabel[end] && !t.steps[end].code.endsStraightCode() {
				end++
			}
			steps = append(steps, t.hoist(s.at, t.steps[i+1:end])...)
		}
		steps = append(steps, s)
	}
	for label, step := range t.labels {
		t.labels[label] = places[step]
	}
	t.steps = steps
}

// hoist returns the steps that belong before a lock, and leaves free moves of their results in the straight code after it.
func (t *translator) hoist(lockAt uint32, after []step) (before []step) {
	lock := t.lines().At(lockAt)
	// sources has, for each step, those of its three operands: an earlier step counted from 1, or 0 for what was ready.
	sources, writer := make([][3]int, len(after)), map[register]int{}
	movable, wanted := make([]bool, len(after)+1), make([]bool, len(after)+1)
	movable[0] = true
	for i, s := range after {
		if s.fused {
			continue
		}
		sources[i] = [3]int{writer[s.a], writer[s.b], writer[s.c]}
		movable[i+1] = s.code.isArithmetic() && !slices.ContainsFunc(sources[i][:], func(source int) bool { return !movable[source] })
		line := t.lines().At(s.at)
		// The compiler merges a value's last shift with that of an index, and may give both the line of the index.
		_, byConstant := t.constantIn(s.b)
		finishes := byConstant && (s.code == opShrU32 || s.code == opAnd) && sources[i][0] > 0 && wanted[sources[i][0]]
		if wanted[i+1] = movable[i+1] && (finishes || line.File == lock.File && line.Number < lock.Number); s.code.hasResult() {
			writer[s.d] = i + 1
		}
	}
	for i := len(after) - 1; i >= 0; i-- {
		for _, source := range sources[i] {
			wanted[source] = wanted[source] || wanted[i+1]
		}
	}
	results := make([]register, len(after)+1)
	for i, s := range after {
		if !wanted[i+1] {
			continue
		}
		for k, operand := range []*register{&s.a, &s.b, &s.c} {
			if source := sources[i][k]; source > 0 {
				*operand = results[source]
			}
		}
		results[i+1] = t.newRegister()
		after[i] = step{operation: operation{code: opMove, d: s.d, a: results[i+1]}, at: s.at}
		s.d = results[i+1]
		before = append(before, s)
	}
	return before
}
