package harness

// CeilDiv divides, rounding up.
func CeilDiv(a, b int) int { return (a + b - 1) / b }

// RoundUp returns the least multiple that is not below a.
func RoundUp(a, multiple int) int { return CeilDiv(a, multiple) * multiple }

// EvenShare returns part i of n things that are dealt as evenly as can be.
func EvenShare(n, parts, i int) (first, count int) {
	first, count = i*(n/parts)+min(i, n%parts), n/parts
	if i < n%parts {
		count++
	}
	return first, count
}
