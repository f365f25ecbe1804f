package kernels

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func dense(m *sparseMatrix) []float32 {
	cells := make([]float32, m.rows*m.cols)
	for _, e := range m.entries {
		cells[int(e.row)*m.cols+int(e.col)] += e.value
	}
	return cells
}

func TestMatrixMarketFiles(t *testing.T) {
	const banner = "%%MatrixMarket matrix "
	for text, want := range map[string][]float32{
		banner + "coordinate real general\n% note\n\n2 3 2\n2 3 1.5D1\n1 1 -2": {-2, 0, 0, 0, 0, 15},
		banner + "coordinate pattern symmetric\n2 2 2\n1 1\n2 1\n":             {1, 1, 1, 0},
		banner + "Coordinate Integer Skew-Symmetric\n2 2 1\n2\t1\t4\n":         {0, -4, 4, 0},
		banner + "array real general\n2 2\n1\n2\n0\n4\n":                       {1, 0, 2, 4},
		banner + "array real symmetric\n2 2\n1\n2\n3\n":                        {1, 2, 2, 3},
		banner + "array real skew-symmetric\n3 3\n1\n2\n3\n":                   {0, -1, -2, 1, 0, -3, 2, 3, 0},
		"2 2 1\n1 2\n": {0, 1, 0, 0},
	} {
		m, err := parseMatrixMarket("m.mtx", text)
		require.NoError(t, err, text)
		assert.Equal(t, want, dense(m), text)
	}
	for text, want := range map[string]string{
		"": "m.mtx:1", banner + "coordinate complex general\n": "cannot be used", "2 2\n": "not the size",
		"2 2 2\n1 1 1\n": `promises 2 entries, and the file has 1\n  --> m.mtx:1`, "2 2 1\n1 1\n1 2\n": `more than the 1 .*\n  --> m.mtx:3`,
		"2 2 1\n0 1 1\n": "row from 1 to 2", "2 2 1\n1 1 1,5\n": "no usable value", "2 2 1\n1 1 1e99\n": "no usable value",
		banner + "coordinate real general\n2 2 1\n1 1\n": "no usable value", banner + "coordinate real symmetric\n2 3 0\n": "cannot be 2 × 3",
	} {
		_, err := parseMatrixMarket("m.mtx", text)
		require.Error(t, err, text)
		assert.Regexp(t, want, err.Error())
	}
}

func FuzzMatrixMarket(f *testing.F) {
	f.Add("%%MatrixMarket matrix coordinate real symmetric\n3 3 2\n1 1 2\n3 1 4\n")
	f.Add("%%MatrixMarket matrix array real skew-symmetric\n3 3\n1\n2\n3\n")
	f.Fuzz(func(t *testing.T, text string) {
		if m, err := parseMatrixMarket("m.mtx", text); err == nil {
			assert.False(t, slices.ContainsFunc(m.entries, func(e entry) bool { return int(e.row) >= m.rows || int(e.col) >= m.cols }))
			assert.EqualValues(t, len(m.entries), m.start(m.rows))
		}
	})
}
