// Package textfile reads the files that users hand us as text.
package textfile

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"hpcsim/sim"
)

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Read returns a file of at most limit bytes as UTF-8 with "\n" line ends. The
// file is UTF-8, or UTF-16 with a byte-order mark.
func Read(path string, limit sim.Bytes) (string, error) {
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
	text, _, err := transform.String(unicode.BOMOverride(unicode.UTF8.NewDecoder()), string(data))
	if err != nil || strings.ContainsRune(text, 0) {
		return "", errors.New("it is not text in UTF-8, or in UTF-16 with a byte-order mark")
	}
	return lineEnds.Replace(text), nil
}
