package program

import "golang.org/x/sys/unix"

// reachProcess reads or writes some bytes of another process.
func reachProcess(pid int, writes bool, address int, bytes []byte) error {
	if len(bytes) == 0 {
		return nil
	}
	move, ours := unix.ProcessVMReadv, []unix.Iovec{{Base: &bytes[0]}}
	if ours[0].SetLen(len(bytes)); writes {
		move = unix.ProcessVMWritev
	}
	count, err := move(pid, ours, []unix.RemoteIovec{{Base: uintptr(address), Len: len(bytes)}}, 0)
	if err == unix.EFAULT || err == nil && count < len(bytes) {
		return errNotTheHosts
	}
	return err
}
