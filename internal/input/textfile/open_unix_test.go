//go:build unix

package textfile

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"hpcsim/sim"
)

func TestWhatWouldNeverEndIsRefused(t *testing.T) {
	_, err := Read("/dev/zero", sim.GiB)
	assert.ErrorContains(t, err, "a device")
	path := filepath.Join(t.TempDir(), "pipe")
	require.NoError(t, unix.Mkfifo(path, 0o600))
	_, err = Read(path, sim.GiB)
	assert.ErrorContains(t, err, "nothing writes to")
}

func TestAPipeIsReadToItsEndOrToTheLimit(t *testing.T) {
	read := func(limit sim.Bytes) (string, error) {
		r, w, err := os.Pipe()
		require.NoError(t, err)
		defer r.Close()
		go func() {
			defer w.Close()
			fmt.Fprint(w, "a\r\nb")
		}()
		return Read(fmt.Sprint("/dev/fd/", r.Fd()), limit)
	}
	text, err := read(4)
	require.NoError(t, err)
	assert.Equal(t, "a\nb", text)
	_, err = read(3)
	assert.ErrorContains(t, err, "limit of 3 B")
}
