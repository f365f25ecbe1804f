package dpucode

import (
	"fmt"
	"math"
	"math/big"
	"math/bits"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"hpcsim/machine/pim/internal/wasmtest"
)

// A state is what a random program changes: variables of 32 and then of 64 bits, and some memory.
type state struct {
	locals [2 * localsOfAWidth]uint64
	memory [40]byte
}

const localsOfAWidth, memoryAt, resultsAt = 4, 256, 320

// A piece of a random program is its text, and what a plain walk of its tree computes.
type piece struct {
	text  string
	value func(*state) uint64
}

func cut(v uint64, width int) uint64 { return v << (64 - width) >> (64 - width) }

func withSign(v uint64, width int) int64 { return int64(v) << (64 - width) >> (64 - width) }

// exactly computes in unbounded integers.
func exactly(name string, a, b uint64, width int) uint64 {
	x, y, z, by := new(big.Int).SetUint64(a), new(big.Int).SetUint64(b), new(big.Int), uint(b)%uint(width)
	name, signed := strings.CutSuffix(strings.TrimSuffix(name, "_u"), "_s")
	if signed {
		x, y = big.NewInt(withSign(a, width)), big.NewInt(withSign(b, width))
	}
	order := x.Cmp(y)
	if holds, compares := map[string]bool{"eq": order == 0, "ne": order != 0, "lt": order < 0, "le": order <= 0, "gt": order > 0, "ge": order >= 0}[name]; compares {
		return truth(holds)
	}
	switch name {
	case "shl":
		z.Lsh(x, by)
	case "shr":
		z.Rsh(x, by)
	case "rotl":
		z.SetUint64(a<<by | a>>(uint(width)-by))
	case "rotr":
		z.SetUint64(a>>by | a<<(uint(width)-by))
	default:
		map[string]func(x, y *big.Int) *big.Int{"add": z.Add, "sub": z.Sub, "mul": z.Mul, "div": z.Quo, "rem": z.Rem, "and": z.And, "or": z.Or, "xor": z.Xor}[name](x, y)
	}
	return cut(z.And(z, new(big.Int).SetUint64(math.MaxUint64)).Uint64(), width)
}

type generator struct{ *rapid.T }

func (g generator) below(n int) int { return rapid.IntRange(0, n-1).Draw(g.T, "") }

func (g generator) oneOf(words string) string {
	return rapid.SampledFrom(strings.Fields(words)).Draw(g.T, "")
}

func (g generator) local(width int) int { return g.below(localsOfAWidth) + width/64*localsOfAWidth }

func literal(v int64, width int) piece {
	return piece{fmt.Sprintf("i%d.const %d", width, withSign(uint64(v), width)), func(*state) uint64 { return cut(uint64(v), width) }}
}

func combine(name string, a, b piece, width int) piece {
	return piece{fmt.Sprintf("%s %s i%d.%s", a.text, b.text, width, name), func(s *state) uint64 {
		left := a.value(s)
		return exactly(name, left, b.value(s), width)
	}}
}

func apply(a piece, word string, f func(uint64) uint64) piece {
	return piece{a.text + " " + word, func(s *state) uint64 { return f(a.value(s)) }}
}

func (g generator) address(depth int) piece {
	return combine("add", combine("and", g.expression(32, depth), literal(31, 32), 32), literal(memoryAt, 32), 32)
}

func (g generator) expression(width, depth int) piece {
	next := func(width int) piece { return g.expression(width, depth-1) }
	switch kind := g.below(min(2+12*depth, 14)); kind {
	case 0:
		i := g.local(width)
		return piece{fmt.Sprint("local.get ", i), func(s *state) uint64 { return s.locals[i] }}
	case 1:
		return literal(rapid.OneOf(rapid.SampledFrom([]int64{0, 1, 2, -1, 255, 32, math.MinInt32, math.MinInt64}), rapid.Int64()).Draw(g.T, ""), width)
	case 2:
		i, a := g.local(width), next(width)
		return piece{fmt.Sprint(a.text, " local.tee ", i), func(s *state) uint64 { v := a.value(s); s.locals[i] = v; return v }}
	case 3:
		return combine(g.oneOf("div_s div_u rem_s rem_u"), next(width), combine("or", next(width), literal(1<<g.below(3), width), width), width)
	case 4:
		a, b, c := next(width), next(width), next(32)
		return piece{a.text + " " + b.text + " " + c.text + " select", func(s *state) uint64 {
			return []uint64{a.value(s), b.value(s)}[truth(c.value(s) == 0)]
		}}
	case 5:
		if width == 32 {
			return apply(next(64), "i32.wrap_i64", func(v uint64) uint64 { return cut(v, 32) })
		} else if g.below(2) == 0 {
			return apply(next(32), "i64.extend_i32_s", func(v uint64) uint64 { return uint64(int32(v)) })
		}
		return apply(next(32), "i64.extend_i32_u", func(v uint64) uint64 { return v })
	case 6:
		name := g.oneOf("clz ctz popcnt")
		return apply(next(width), fmt.Sprintf("i%d.%s", width, name), func(v uint64) uint64 {
			return uint64(map[string]int{"clz": width - bits.Len64(v), "ctz": min(bits.TrailingZeros64(v), width), "popcnt": bits.OnesCount64(v)}[name])
		})
	case 7:
		name, at := g.oneOf("load load8_s load8_u load16_s load16_u"), g.address(depth-1)
		size := map[string]int{"load": width, "load8": 8, "load16": 16}[strings.Split(name, "_")[0]]
		return piece{fmt.Sprintf("%s i%d.%s 1/0", at.text, width, name), func(s *state) uint64 {
			offset := at.value(s) - memoryAt + 1
			v := cut(little.Uint64(s.memory[offset:]), size)
			if strings.HasSuffix(name, "_s") {
				v = uint64(withSign(v, size))
			}
			return cut(v, width)
		}}
	case 8:
		return combine("add", next(width), combine("shl", next(width), literal(int64(g.below(40)), width), width), width)
	case 9, 10, 11:
		if of := 32 << g.below(2); width == 32 && kind == 9 {
			return apply(next(of), fmt.Sprintf("i%d.eqz", of), func(v uint64) uint64 { return truth(v == 0) })
		} else if width == 32 {
			return combine(g.oneOf("eq ne lt_s lt_u gt_s gt_u le_s le_u ge_s ge_u"), next(of), next(of), of)
		}
	}
	return combine(g.oneOf("and add xor sub mul or shl shr_s shr_u rotl rotr"), next(width), next(width), width)
}

func (g generator) statements(depth int) piece {
	all := make([]piece, 1+g.below(4))
	var text []string
	for i := range all {
		all[i] = g.statement(depth)
		text = append(text, all[i].text)
	}
	return piece{strings.Join(text, " "), func(s *state) uint64 {
		for _, p := range all {
			p.value(s)
		}
		return 0
	}}
}

func (g generator) statement(depth int) piece {
	width := 32 << g.below(2)
	switch g.below(min(3+3*depth, 6)) {
	case 2:
		at, v := g.address(1), g.expression(width, 2)
		return piece{fmt.Sprintf("%s %s i%d.store 0/0", at.text, v.text, width), func(s *state) uint64 {
			offset := at.value(s) - memoryAt
			return uint64(copy(s.memory[offset:], little.AppendUint64(nil, v.value(s))[:width/8]))
		}}
	case 3:
		condition, yes, no := g.expression(32, 2), g.statements(depth-1), g.statements(depth-1)
		return piece{fmt.Sprintf("block block %s br_if 0 %s br 1 end %s end", condition.text, no.text, yes.text), func(s *state) uint64 {
			return []piece{no, yes}[min(condition.value(s), 1)].value(s)
		}}
	case 4:
		counter, body := 2*localsOfAWidth+depth, g.statements(depth-1)
		return piece{fmt.Sprintf("i32.const 3 local.set %d loop %s local.get %[1]d i32.const -1 i32.add local.tee %[1]d br_if 0 end", counter, body.text),
			func(s *state) uint64 { return body.value(s) + body.value(s) + body.value(s) }}
	case 5:
		index, first, second := g.expression(32, 1), g.statements(depth-1), g.statements(depth-1)
		return piece{fmt.Sprintf("block block block %s br_table 0/1/2 end %s end %s end", index.text, first.text, second.text), func(s *state) uint64 {
			for _, p := range []piece{first, second}[min(index.value(s), 2):] {
				p.value(s)
			}
			return 0
		}}
	}
	i, v := g.local(width), g.expression(width, 3)
	return piece{fmt.Sprint(v.text, " local.set ", i), func(s *state) uint64 { result := v.value(s); s.locals[i] = result; return 0 }}
}

func TestRandomProgramsComputeWhatTheirTreesDo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 5 {
			program, want := generator{t}.statements(2), new(state)
			program.value(want)
			// Reading only some variables at the end leaves others that are set once and read once.
			shown := rapid.SliceOfN(rapid.Bool(), len(want.locals), len(want.locals)).Draw(t, "shown")
			results := make([]byte, 8*len(shown))
			for i := range shown {
				if shown[i] {
					program.text += fmt.Sprintf(" i32.const %d local.get %d i%d.store 0", resultsAt+8*i, i, 32<<(i/localsOfAWidth))
					little.PutUint64(results[8*i:], want.locals[i])
				}
			}
			m := run(t, software, wasmtest.Function{Name: "main", Locals: 3 * localsOfAWidth, Text: program.text})
			require.Empty(t, m.fault, program.text)
			require.Equal(t, slices.Concat(want.memory[:], results), slices.Concat(m.wram()[memoryAt:][:len(want.memory)], m.wram()[resultsAt:][:len(results)]), program.text)
			require.Equal(t, m.charged, m.profiled, "the profile must add up to what was charged")
		}
	})
}

func TestConversionsSaturate(t *testing.T) {
	assert.Equal(t, int32(-3), int32(conversions[0xFC00](ofFloat(-3.9))))
	assert.Equal(t, int32(math.MaxInt32), int32(conversions[0xFC02](ofDouble(1e20))))
	assert.Equal(t, uint64(0), conversions[0xFC07](ofDouble(-1)))
	assert.Equal(t, uint64(1<<63), conversions[0xFC07](ofDouble(1<<63)))
	assert.Equal(t, uint64(0), conversions[0xFC06](ofDouble(math.NaN())))
	assert.Equal(t, 4294967295.0, toDouble(conversions[0xB8](math.MaxUint64)))
}
