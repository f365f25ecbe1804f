package table

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"hpcsim/sim"
	"hpcsim/sim/settings"
)

type record struct {
	node  int
	size  sim.Bytes
	start sim.Time
}

var columns = Columns{Required: []string{"node", "bytes"}, Optional: []string{"start_s"}}

func collect(records *[]record) func(*Row) {
	return func(row *Row) {
		r := record{node: row.Index("node", 10, "nodes"), size: row.Size("bytes")}
		if row.Has("start_s") {
			r.start = row.Seconds("start_s")
		}
		*records = append(*records, r)
	}
}

func read(t *testing.T, content string) ([]record, error) {
	path := filepath.Join(t.TempDir(), "données 1.csv")
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	var records []record
	err := Read(path, columns, collect(&records))
	return records, err
}

func TestEveryFormGivesTheSameRows(t *testing.T) {
	const clean = "node,bytes,start_s\n1,2048,1.125\n2,5,0\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	for _, content := range []string{
		clean, utf16, "\ufeff" + clean,
		"node,bytes,start_s,\n1,2048,1.125,\n2,5,0,\n",
		"node,bytes,start_s\r\n1,2048,1.125\r\n2,5",
		"My flows, week 3\n\nStart_S;BYTES;Node\n1,125;2048;1\n;;\n0;5;2\n",
		"node\tbytes\tstart_s\tnote\n1\t2 KiB\t1.125\tfirst\n\n2.0\t5\t\t\n",
		"Node,Size (KiB),Start (ms)\n1,2,1125\n2,5 B,0\nNode,Size (KiB),Start (ms)\n",
		"node;bytes [kB];start_us\n1;2,048;1125000\n2;0,005;0\n",
		"node,length in bytes,start_s\n1,2048,1125 ms\n2,5,0\n",
		"The node and bytes of each\nnode  bytes start_s\n  1  2 KiB 1.125\n\n# second\n2\t5 0\n",
		"# \"node\" Size (B) Start [ms] remark\n1 2048 1125 \"a b\"\n2 5 0 c",
		"# node, bytes, start s\n \"1\", 2.048e3, 1.125,\n# second\n2, 5, 0\n",
	} {
		records, err := read(t, content)
		require.NoError(t, err, content)
		assert.Equal(t, []record{{1, 2048, 1125 * sim.Millisecond}, {2, 5, 0}}, records, content)
	}
}

func TestFaultsNameTheirLine(t *testing.T) {
	for content, want := range map[string][]string{
		"":                                       {"no header"},
		"title\nnode,size\n1,2":                  {".csv:2", "node, bytes"},
		"node,bytes,start\n1,2,3":                {".csv:1", "did you mean `start_s`"},
		"node bytes start_s\n1 2 3\n1 2":         {".csv:3", "2 cells", "spaces separate"},
		"node,bytes (Mbit)\n1,2":                 {"means bits"},
		"node,bytes,start_min\n1,2,3":            {"did you mean `start_s`"},
		"node,bytes,bytes\n1,2,3":                {"twice"},
		"node,bytes\n\n10,2":                     {".csv:3", "0 to 9"},
		"node,bytes\n1,-2\n1":                    {".csv:2", "out of range", ".csv:3"},
		"node,bytes\n#REF!,2":                    {".csv:2", "#REF!"},
		"node,bytes\n1,2,048":                    {"3 cells"},
		"node,bytes\n1,\"2,048\"":                {"decimals or thousands"},
		"node;bytes\n1;2.000":                    {"decimals or thousands"},
		"node,bytes\n1,\"2,048 kB\"":             {"decimals or thousands"},
		"node;bytes;start_s\n1;2;1.250\n1;2;0,5": {".csv:2", "line 3 marks decimals the other way"},
		"node;bytes;start_s\n1;2;0.5\n1;2;1,250": {".csv:3", "line 2 marks decimals the other way"},
		"PK\x03\x04\x14\x00":                     {"save it as CSV"},
		"node,bytes,start_s\n1,2,NaN":            {"not a time"},
		"node,bytes\n1,2\n\"1,2\n":               {".csv:3", "quotes"},
		"n\x00o\x00d\x00e\x00,\x00b\x00y\x00":    {"UTF-16"},
	} {
		_, err := read(t, content)
		for _, part := range want {
			assert.ErrorContains(t, err, part, content)
		}
	}
}

func TestALongCellIsShortenedInItsError(t *testing.T) {
	long := strings.Repeat("x", 5000)
	for _, content := range []string{"node,bytes\n" + long + ",1", "node,bytes\n1,1" + long, "node,bytes,start_s\n1,1," + long, "node bytes\n1 " + long} {
		var problems settings.Problems
		_, err := read(t, content)
		require.ErrorAs(t, err, &problems)
		assert.Less(t, len(problems[0].Message), 400)
	}
}

func FuzzTable(f *testing.F) {
	f.Add("node Size (KiB) start_ms\n1 2 B 0,5\n")
	f.Add("t\nnode;bytes;start_s\n1;2 KiB;0,5\n")
	f.Fuzz(func(t *testing.T, text string) {
		var records []record
		if Parse("f", text, columns, collect(&records)) == nil {
			for _, r := range records {
				assert.True(t, r.node >= 0 && r.node < 10 && r.size >= 0 && r.start >= 0, "%+v", r)
			}
		}
	})
}
