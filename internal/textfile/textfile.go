// Package textfile reads the files that users hand us as text.
package textfile

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync/atomic"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"hpcsim/sim"
)

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// ErrForbidden is the error for any file once [Forbid] has been called.
var ErrForbidden = errors.New("the lab reads no files")

var forbidden atomic.Bool

// Forbid is for a process that does nothing but run a stranger's scenario. It cannot be undone.
func Forbid() { forbidden.Store(true) }

// Find returns an error unless there is a file or folder that may be read.
func Find(path string) error {
	if forbidden.Load() {
		return ErrForbidden
	} else if _, err := os.Stat(path); err != nil {
		return errors.New("there is no file " + path)
	}
	return nil
}

// Read returns a file of at most limit bytes as UTF-8 with "\n" line ends. The
// file is UTF-8, or UTF-16 with a byte-order mark.
func Read(path string, limit sim.Bytes) (string, error) {
	text, err := ReadBytes(path, limit)
	if err == nil && strings.ContainsRune(text, 0) {
		err = errors.New("it is not text in UTF-8, or in UTF-16 with a byte-order mark")
	}
	if err != nil {
		return "", err
	}
	return Tidy(text), nil
}

// Tidy returns text as valid UTF-8 with "\n" line ends.
func Tidy(text string) string {
	return lineEnds.Replace(strings.ToValidUTF8(strings.TrimPrefix(text, "\uFEFF"), "\uFFFD"))
}

// ReadBytes is Read for a format that allows any bytes. It only undoes what a byte-order mark announces.
func ReadBytes(path string, limit sim.Bytes) (string, error) {
	if forbidden.Load() {
		return "", ErrForbidden
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, int64(limit)+1))
	if err != nil {
		return "", err
	}
	if sim.Bytes(len(data)) > limit {
		return "", fmt.Errorf("it is larger than the limit of %v", limit)
	}
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), string(data))
	return text, err
}
