//go:build unix

package textfile

import (
	"os"
	"syscall"
)

// open does not wait for a named pipe to get a writer, which may never come. Reading does wait for a writer's data.
func open(path string) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	} else if err := syscall.SetNonblock(int(file.Fd()), false); err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}
