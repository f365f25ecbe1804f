package dpucode

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/machine/pim/internal/wasmtest"
)

// cost returns the instructions of some code in a function whose variables are 256, 3, 100 and -5.
func cost(t *testing.T, costs Costs, text string) int {
	charged := func(text string) int {
		m := run(t, costs, wasmtest.Function{Name: "main", Text: "i32.const 256 i32.const 3 i32.const 100 i32.const -5 call f"},
			// The multiplication gives the function the same frame whether or not the text calls anything.
			wasmtest.Function{Name: "f", Parameters: 4, Text: "local.get 0 local.get 1 i32.mul local.get 0 local.get 1 i64.mul i32.add local.get 2 local.get 3 i32.add " +
				"local.get 2 local.get 3 i32.add drop drop drop block local.get 0 br_if 0 end " + text})
		require.Empty(t, m.fault)
		return m.charged
	}
	return charged(text) - charged("")
}

func TestEachPatternCostsWhatADPUExecutes(t *testing.T) {
	for text, want := range map[string]int{
		"local.get 1 i32.const 123456789 i32.add drop":                                       1,
		"local.get 0 local.get 1 i32.const 2 i32.shl i32.add i32.load 8 drop":                2, // lsl_add, lw
		"local.get 0 i32.const -8 i32.add i64.load 0 drop":                                   1,
		"local.get 0 local.get 0 i64.load 0 local.get 1 i64.add i64.store 0":                 4, // ld, add, addc, sd
		"local.get 0 i64.load 4/2 drop":                                                      2,
		"local.get 0 i32.const 7 i32.store 0":                                                1,
		"local.get 0 i32.const 70000 i32.store 0":                                            2,
		"block local.get 1 local.get 2 i32.lt_s br_if 0 end":                                 1,
		"block local.get 1 local.get 2 i64.ne br_if 0 end":                                   2,
		"loop local.get 1 i32.const -1 i32.add local.tee 1 br_if 0 end":                      3,     // three turns of one instruction
		"loop local.get 3 i32.const 1 i32.add local.tee 3 br_if 0 end":                       5 * 4, // add, addc, move, jump
		"local.get 1 local.get 2 local.get 1 local.get 2 i32.lt_u select drop":               2,
		"local.get 0 i64.const 32 i64.shr_u i32.wrap_i64 drop":                               0,
		"local.get 0 i32.load8_u 0 local.get 0 i32.load8_s 1 i32.mul drop":                   2 + 1,
		"local.get 0 i32.load16_u 0 local.get 0 i32.load16_s 2 i32.mul drop":                 2 + 7,
		"local.get 1 i32.const 6 i32.mul drop":                                               2,
		"local.get 1 local.get 2 i32.mul drop":                                               3 + 6 + 2, // two moves and the call; a step for each bit of 3
		"local.get 3 local.get 3 i32.mul drop":                                               3 + 6 + 32,
		"local.get 2 local.get 1 i32.div_u drop":                                             3 + 8 + 5,
		"local.get 1 local.get 2 i32.rem_u drop":                                             3 + 5,
		"local.get 2 local.get 3 i32.div_s drop":                                             3 + 9 + 8 + 4,
		"local.get 3 local.get 1 i32.div_s drop":                                             3 + 10 + 8 + 1,
		"local.get 3 i32.const 8 i32.div_s drop":                                             3,
		"local.get 1 local.get 2 i64.mul drop":                                               132,
		"i64.const 0x7fffffff i64.const 0x100001 i64.div_u drop":                             245,
		"local.get 1 local.get 2 f32.add local.get 1 local.get 2 f64.div drop drop":          66 + 2185,
		"local.get 0 local.get 0 local.get 1 call __builtin_dpu_ldma/3/0":                    2, // the machine charges for the DMA itself
		"local.get 0 local.get 0 i32.const 8 call __builtin_dpu_ldma/3/0":                    0,
		"block local.get 1 local.get 2 i32.lt_u i32.const 1 i32.and i32.eqz br_if 0 nop end": 2, // as without optimisation
	} {
		assert.Equal(t, want, cost(t, software, text), text)
	}
}

func TestHardwareUnitsCostTheSameForAllOperands(t *testing.T) {
	hardware := Costs{Multiply: 2, Divide: 5}
	assert.Equal(t, 2, cost(t, hardware, "local.get 3 local.get 3 i32.mul drop"))
	assert.Equal(t, 5, cost(t, hardware, "local.get 2 local.get 3 i32.div_s drop"))
	assert.Equal(t, 3, cost(t, hardware, "local.get 2 i32.const 8 i32.div_s drop"))
}

func TestCodeThatADPUCannotRunIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"i32.const 1 f32.sqrt drop": "<math.h>",
		"call malloc/0/0":           `"malloc"`,
		"i32.add":                   "damaged",
		"local.get 9":               "damaged",
		"br 1":                      "damaged",
		"block":                     "damaged",
	} {
		_, err := translated(software, wasmtest.Function{Name: "main", Text: text})
		assert.ErrorContains(t, err, want, text)
	}
}
