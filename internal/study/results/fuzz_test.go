package results

import (
	"io"
	"testing"

	"github.com/stretchr/testify/require"
)

// Whatever a folder's JSON holds, it is refused or can be printed.
func FuzzFolder(f *testing.F) {
	f.Add(`{"name":"n","id":"ab","scenario":"seed = 1","swept_keys":["job.nodes","seed"],"points":[{"fingerprint":"0a","values":[[4,"x"],1],"expect":[{"metric":"time_s","value":1,"tolerance":0.1}]},{"fingerprint":"0a","values":[8,2]}]}`,
		`{"kind":"flows","machine":"m","validation":"v","check":"c","metrics":{"time_s":1.5,"data_bytes":8},"details":{"limit":"a link"},"notes":["n"]}`)
	folder := &Folder{Path: f.TempDir()}
	f.Fuzz(func(t *testing.T, manifest, point string) {
		require.NoError(t, folder.WriteBytes(currentStudy, []byte(manifest)))
		require.NoError(t, folder.WriteBytes(pointsFolder+"0a"+succeeded, []byte(point)))
		m, _, err := folder.Latest()
		if err != nil {
			return
		}
		study, _ := Load(m, []*Folder{folder}, nil)
		for _, write := range []func(io.Writer) error{study.WriteTable, study.WriteCSV, study.WriteJSON} {
			_ = write(io.Discard) // only a panic is a fault
		}
	})
}
