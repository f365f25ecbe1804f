//go:build !linux

package program

import (
	"errors"
	"io"
	"os"

	"hpcsim/sim"
)

// Check refuses a program on these systems, so nothing here is called.

type socket struct {
	io.ReadWriter
	mailbox *mailbox
}

type mailbox struct{}

func (*mailbox) close() {}

func newMailbox() (*mailbox, *os.File, error) { return nil, nil, errors.ErrUnsupported }

func (socket) shutDown() {}

func (socket) close() {}

func spawn(string, []string, os.ProcAttr, sim.Bytes) (*os.Process, *socket, error) {
	return nil, nil, errors.ErrUnsupported
}

func fileInMemory(int64) (*os.File, error) { return nil, errors.ErrUnsupported }
