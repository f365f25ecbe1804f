//go:build !linux

package program

import "errors"

func reachProcess(int, bool, int, []byte) error { return errors.ErrUnsupported }
