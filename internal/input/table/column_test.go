package table

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAColumnAsPeopleWriteIt(t *testing.T) {
	for text, wanted := range map[string]string{
		"1.5\n-2\n3e2": "", " 1.5 \n\n# note\n-2\n300\n\n": "", "Heart rate, run 2\n\nvalue\n1.5\n-2\n300\n": "", "1.5,-2,300\n": "", "1.5 -2 300": "", "\f\n7 1.5\n8 -2\n\u2003\n9 300\n": "2",
		"sep=;\n7;1,5\n8;-2\n9;300\n": "2", "value\n1,5\n-2,0\n300,0\n": "", "1,5\n-2\n300,0\n": "", "\"1,5\"\n-2\n300\n": "", "1.5,\n-2,\n300,\n": "",
		"time,ecg\n0,1.5\n1,-2\n2,300\n": "", "Date;Price\n2020-01-01;1,5\n2020-01-02;-2\n2020-01-03;300\n": "", ",0\n0,1.5\n1,-2\n2,300\n": "",
		"2020-01-01 10:00,1.5\n2020-01-01 10:01,-2\n2020-01-01 10:02,300\n": "", "day,T\n1,1.5\n2,\u22122\n3,300\n": "", "Mon,1.5\nTue,-2\nWed,300\n": "",
		"a\tB\n7\t1.5\n8\t-2\na\tB\n9\t300\n": "b", "7 1.5\n8  -2\n9 300\n": "2", "x,y,note\n1,1.5,a\n2,-2,\n3,300,\n": "y",
	} {
		column, err := parseColumn("s.csv", text, wanted, "series_column")
		require.NoError(t, err, text)
		assert.Equal(t, []float64{1.5, -2, 300}, column.Values, text)
	}
}

func TestADoubtfulColumnIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"": "no numbers", `""`: "no numbers", "value\n": "no numbers", "1,5\n2,5\n": "if the commas mark decimals", "a,b\n1,2\n3,4\n": "or to one of a, b",
		"secs,v\n0,5\n1,3\n2,NA\n": "s.csv:4", "missing\n1\n2\n": "s.csv:1", "NaN\n1\n2\n": "s.csv:1", "n/a\n1\n2\n": "s.csv:1", "1.2x\n1\n2\n": "s.csv:1", "1\n2\nx\n3\n": "s.csv:3", "1\n2\ntotal\n": "s.csv:3", "1\n1e999\n": "s.csv:2",
		"t,v\n0,about 1\n1,5\n2,3\n": "s.csv:2", "t;v\n0;1.250\n1;9,5\n2;3\n": "the other way",
		"t,v\n0,1\n1,\n2,3\n": "s.csv:3", "t,v\n0,1,5\n1,2\n": "3 cells", "value\n1,000\n2,000\n900\n": "decimals or thousands", "1\n#REF!\n2\n": "s.csv:2",
	} {
		_, err := parseColumn("s.csv", text, "", "series_column")
		assert.ErrorContains(t, err, want, text)
	}
}

func TestAColumnSaysWhatWasGuessedOrSkipped(t *testing.T) {
	for text, want := range map[string]string{
		"value\n1\n2\n": "", "t,v\n0,1\n1,0\n": "the column `v` from line 2 on",
		"1\n\n\n2\n": "the column `value` from line 1 on, without 2 lines that hold no data, which positions do not count",
	} {
		column, err := parseColumn("s.csv", text, "", "series_column")
		require.NoError(t, err)
		assert.Equal(t, want, column.Choices)
	}
}

func FuzzColumn(f *testing.F) {
	f.Add("time;v\n0;1,5\n1;\"2\"\n", "v")
	f.Fuzz(func(t *testing.T, text, wanted string) {
		if column, err := parseColumn("s.csv", text, wanted, "key"); err == nil {
			require.NotEmpty(t, column.Values)
			assert.False(t, math.IsNaN(column.Values[0]))
		}
	})
}
