package replay

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"hpcsim/internal/testutil/testrun"
	"hpcsim/sim/settings"
)

func folderWith(t testing.TB, files map[string]string) string {
	folder := t.TempDir()
	for name, text := range files {
		path := filepath.Join(folder, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o777))
		require.NoError(t, os.WriteFile(path, []byte(text), 0o666))
	}
	return folder
}

func TestEncodingsReadAlike(t *testing.T) {
	for name, encode := range map[string]func(string) string{
		"BOM":              func(s string) string { return "\uFEFF" + s },
		"CRLF":             func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"no final newline": func(s string) string { return strings.TrimSuffix(s, "\n") },
		"UTF-16": func(s string) string {
			encoded, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(s)
			require.NoError(t, err)
			return encoded
		},
	} {
		folder := folderWith(t, map[string]string{
			"goal":  encode("num_ranks 1\nrank 0 {\ncalc 2000\n}\n"),
			"index": encode("files/0\nfiles/1\n"), "files/0": encode("0 compute 1000\n"), "files/1": encode("1 init\n1 compute 2000\n"),
		})
		for _, file := range []string{"goal", "index", "files"} {
			assert.InDelta(t, 2, microseconds(testrun.Run(t, Kind(), ring, "workload.file="+filepath.Join(folder, file))), 1e-9, "%s, %s", name, file)
		}
	}
}

func TestAnIndexFindsItsFilesAndNotesThem(t *testing.T) {
	folder := folderWith(t, map[string]string{"index": "/moved/away/files/a\nout/files/b\nout/files/b\n", "files/a": "0 init", "files/b": "1 init\n2 init"})
	document, err := settings.ParseTOML(filepath.Join(folder, "scenario.toml"), "file = 'index'")
	require.NoError(t, err)
	keys := settings.NewTable(document)
	assert.Equal(t, 3, Kind().Ranks(keys))
	assert.Equal(t, []string{filepath.Join(folder, "index"), filepath.Join(folder, "files", "a"), filepath.Join(folder, "files", "b")}, keys.Inputs())
}

func TestAnIndexMayLookLikeATrace(t *testing.T) {
	for _, name := range []string{"rank 0.txt", "3 May/0.txt", "données é/0.txt"} {
		folder := folderWith(t, map[string]string{"index": name, name: "0 compute 2000"})
		assert.InDelta(t, 2, microseconds(testrun.Run(t, Kind(), ring, "workload.file="+filepath.Join(folder, "index"))), 1e-9, name)
	}
}

func TestACopyOfARecordingReadsItsOwnFiles(t *testing.T) {
	original := filepath.Join(folderWith(t, map[string]string{"a.ti_files/0": "0 compute 1000"}), "a.ti_files", "0")
	folder := folderWith(t, map[string]string{"a.ti": original, "a.ti_files/0": "0 compute 2000"})
	assert.InDelta(t, 2, microseconds(testrun.Run(t, Kind(), ring, "workload.file="+filepath.Join(folder, "a.ti"))), 1e-9)
}

func TestTextIsNeverAnIndex(t *testing.T) {
	path := filepath.Join(folderWith(t, map[string]string{"trace": "0 init"}), "trace")
	assert.Contains(t, onlyProblem(t, inline(path)).Message, "neither a GOAL schedule nor")
	t.Chdir(folderWith(t, map[string]string{"0 compute 1000": "0 compute 2000"}))
	assert.InDelta(t, 1, microseconds(play(t, "0 compute 1000")), 1e-9)
}

func TestFaultsInFiles(t *testing.T) {
	folder := folderWith(t, map[string]string{
		"short": "one/0\none/gone\n", "bad": "one/0\nother/1\n", "nested": "short\n", "one/0": "0 init", "other/1": "1 init\n\n1 jump\n",
		"twice/a": "0 init", "twice/b": "# again\n0 init", "none/README": "nothing here",
	})
	for file, want := range map[string]string{"short": "short:2", "bad": "other/1:3", "nested": "nested:1", "twice": "twice/b:2", "none": "none:0"} {
		origin := onlyProblem(t, ring, "workload.file="+filepath.Join(folder, file)).Origin
		assert.Equal(t, filepath.Join(folder, want), fmt.Sprintf("%s:%d", origin.File, origin.Line))
	}
}

func TestAFolderSaysWhatItLeftOut(t *testing.T) {
	folder := folderWith(t, map[string]string{"a": "0 compute 1", "README": "A trace.", ".hidden": "1 init"})
	assert.Equal(t, []string{"files of the folder that are no SimGrid traces were left out: 1, the first being README"},
		testrun.Run(t, Kind(), ring, "workload.file="+folder).Notes)
}

// generated holds traces of four ranks in a ring, with about a given number of operations.
var generated = map[format]func(operations int) string{
	goalFormat: func(operations int) string {
		var text strings.Builder
		text.WriteString("num_ranks 4\n")
		for rank := range 4 {
			fmt.Fprintf(&text, "rank %d {\nc0: calc 1\n", rank)
			for i := 1; i <= operations/12; i++ {
				fmt.Fprintf(&text, "s%d: send 8b to %d tag %[1]d\nr%[1]d: recv 8b from %[3]d tag %[1]d\nc%[1]d: calc 100\n", i, (rank+1)%4, (rank+3)%4)
				fmt.Fprintf(&text, "s%d requires c%d\nc%[1]d requires r%[1]d\n", i, i-1)
			}
			text.WriteString("}\n")
		}
		return text.String()
	},
	simGridFormat: func(operations int) string {
		var text strings.Builder
		for i := range operations / 16 {
			for rank := range 4 {
				fmt.Fprintf(&text, "%d irecv %d %d 1 0\n%[1]d send %[4]d %[3]d 1 0\n%[1]d wait %[2]d %[1]d %[3]d\n%[1]d compute 100\n", rank, (rank+3)%4, i, (rank+1)%4)
			}
		}
		return text.String()
	},
}

func TestReadingAllocatesUnderAKilobyteAnOperation(t *testing.T) {
	const operations = 48_000
	for f, generate := range generated {
		path := filepath.Join(folderWith(t, map[string]string{"trace": generate(operations)}), "trace")
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		point, err := testrun.Prepare(t, Kind(), ring, "workload.file="+path)
		runtime.ReadMemStats(&after)
		require.NoError(t, err)
		assert.Less(t, (after.TotalAlloc-before.TotalAlloc)/operations, uint64(1000), f)

		result, err := point.Workload.Run(t.Context(), point.Platform)
		require.NoError(t, err)
		assert.InEpsilon(t, 1.108*result.Metrics["messages"]/4, microseconds(result), 1e-6, f)
	}
}

func BenchmarkReadAMillion(b *testing.B) {
	for _, f := range []format{goalFormat, simGridFormat} {
		b.Run(string(f), func(b *testing.B) {
			path := filepath.Join(folderWith(b, map[string]string{"trace": generated[f](1_000_008)}), "trace")
			b.ReportAllocs()
			for b.Loop() {
				_, err := testrun.Prepare(b, Kind(), ring, "workload.file="+path)
				require.NoError(b, err)
			}
		})
	}
}
