package scaffold

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// ErrOccupied means that the place for a module is a file, or a folder that is not empty.
var ErrOccupied = errors.New("it exists and is not an empty folder")

// write works in place rather than by a rename, because dir may be the one that the user's shell is in.
func (f files) write(ctx context.Context, dir string) error {
	dir = filepath.Clean(dir)
	if err := checkVacant(dir); err != nil {
		return err
	}
	var made journal
	for _, name := range slices.Sorted(maps.Keys(f)) {
		err := ctx.Err()
		if err == nil {
			err = made.file(filepath.Join(dir, filepath.FromSlash(name)), f[name])
		}
		if err != nil {
			return errors.Join(err, made.undo())
		}
	}
	return nil
}

func checkVacant(dir string) error {
	info, err := os.Stat(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	} else if !info.IsDir() {
		return ErrOccupied
	}
	entries, err := os.ReadDir(dir)
	if len(entries) > 0 {
		return ErrOccupied
	}
	return err
}

// A journal lists the files and folders that it made, so that it never removes anyone else's.
type journal []string

func (j *journal) folder(path string) error {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) || path == filepath.Dir(path) {
		return err
	} else if err := j.folder(filepath.Dir(path)); err != nil {
		return err
	} else if err := os.Mkdir(path, 0o777); err != nil {
		return err
	}
	*j = append(*j, path)
	return nil
}

func (j *journal) file(path string, content []byte) error {
	if err := j.folder(filepath.Dir(path)); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	*j = append(*j, path)
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}

func (j *journal) undo() (err error) {
	for _, path := range slices.Backward(*j) {
		err = errors.Join(err, os.Remove(path))
	}
	return err
}
