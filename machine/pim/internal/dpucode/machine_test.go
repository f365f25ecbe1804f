package dpucode

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/internal/input/sdk/kernel"
	_ "hpcsim/internal/testutil/testseed"
	"hpcsim/machine/pim/internal/wasm"
	"hpcsim/machine/pim/internal/wasmtest"
)

var software = Costs{
	Multiply: 6, SoftwareMultiplier: true, SoftwareDivider: true, Multiply64: 132, Divide64: 245, Convert: 30,
	Float: FloatCosts{66, 71, 25, 178, 1025}, Double: FloatCosts{100, 108, 35, 655, 2185},
}

// A bareMachine counts instructions, and has no memory but WRAM. That lies between two guards.
type bareMachine struct {
	memory  []byte
	charged int
	// fault is why it stopped, and profiled the sum of the launch's own counts.
	fault    string
	profiled int
}

const guard, wramSize, mostInstructions = 64, 1024, 100_000

type stop struct{}

func (m *bareMachine) wram() []byte { return m.memory[guard : guard+wramSize : guard+wramSize] }

func (m *bareMachine) Charge(instructions int) {
	if instructions < 0 {
		panic("time went backwards")
	} else if m.charged += instructions; m.charged > mostInstructions {
		m.Fail("endless", "")
	}
}

func (m *bareMachine) Settle()                                    {}
func (m *bareMachine) Call(Routine, [MostArguments]uint32) uint64 { return 0 }
func (m *bareMachine) Access(uint32, []byte, bool)                { m.Fail(BadAccess, "") }

func (m *bareMachine) Fail(cause, _ string) {
	m.fault = cause
	panic(stop{})
}

func translated(costs Costs, functions ...wasmtest.Function) (*Code, error) {
	module, err := wasm.Read(wasmtest.Program{Functions: functions}.File())
	if err != nil {
		return nil, err
	}
	return Translate(module, costs)
}

func runCode(code *Code) (m *bareMachine) {
	m = &bareMachine{memory: make([]byte, wramSize+2*guard)}
	defer func() {
		if value := recover(); value != nil && value != (stop{}) {
			panic(value)
		}
	}()
	launch := code.Launch(m.wram())
	launch.Thread(m, 3, Stack{512, 512}).Run(20)
	for _, count := range launch.Instructions() {
		m.profiled += int(count)
	}
	return m
}

func run(t require.TestingT, costs Costs, functions ...wasmtest.Function) *bareMachine {
	code, err := translated(costs, functions...)
	require.NoError(t, err)
	return runCode(code)
}

func TestTheLinkerAllowsExactlyTheRoutinesThatExist(t *testing.T) {
	assert.Equal(t, slices.Sorted(maps.Keys(routines)), strings.Fields(kernel.Files()[kernel.Folder+"/layout/routines.txt"]))
}

func FuzzCode(f *testing.F) {
	for _, text := range []string{
		"loop local.get 0 i32.const 1 i32.add local.tee 0 i32.const 9 i32.lt_u br_if 0 end",
		"i32.const 1020 i64.const -1 i64.store 0/0 i32.const 1016 i64.load 0 drop",
		"block block i32.const 1 br_table 0/1/2 end i32.const 5 call helper drop end",
		"global.get 0 i32.const 16 i32.sub global.set 0 i32.const 7 i32.const 2 call_indirect helper drop",
		"block= local.get 0 local.get 1 local.get 2 select local.get 1 br_if 0 i32.const 3 i32.div_s end drop loop br 0 end",
	} {
		module, err := wasm.Read(wasmtest.Program{Functions: []wasmtest.Function{{Name: "main", Text: text}, {Name: "helper"}}}.File())
		require.NoError(f, err)
		file, body := wasmtest.Program{Functions: []wasmtest.Function{{Name: "main", Text: text}, {Name: "helper"}}}.File(), module.Functions[0].Body
		start := slices.Index(file, 0x7E) + 1 // after the type of the locals
		f.Add(file[start:][:body[len(body)-1].At-body[0].At])
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		code, err := translated(software, wasmtest.Function{Name: "main", Locals: 4, Bytes: body},
			wasmtest.Function{Name: "helper", Parameters: 1, Results: 1, Text: "local.get 0 call __dpu_lock/1/0 local.get 0"})
		if err != nil {
			return
		}
		for i, f := range code.functions {
			end := len(code.operations)
			if i+1 < len(code.functions) {
				end = code.functions[i+1].entry
			}
			for at, o := range code.operations[f.entry:end] {
				require.Less(t, int(max(o.a, o.b, o.c, o.d)), len(f.frame))
				require.Less(t, uint(at+int(o.distance)/operationSize), uint(end-f.entry))
			}
		}
		m := runCode(code)
		require.Equal(t, make([]byte, 2*guard+NullPage), slices.Concat(m.memory[:guard+NullPage], m.memory[guard+wramSize:]))
		if m.fault == "" {
			require.Equal(t, m.charged, m.profiled)
		}
	})
}
