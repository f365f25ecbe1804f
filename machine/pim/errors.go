package pim

import "fmt"

// A Status is an error code of UPMEM's host library. Test for one with [errors.Is].
type Status string

// The statuses, by the library's own names.
const (
	ErrAllocation        Status = "DPU_ERR_ALLOCATION"
	ErrInvalidSet        Status = "DPU_ERR_INVALID_DPU_SET"
	ErrInvalidProgram    Status = "DPU_ERR_ELF_INVALID_FILE"
	ErrTooManyTasklets   Status = "DPU_ERR_TOO_MANY_TASKLETS"
	ErrNoProgram         Status = "DPU_ERR_NO_PROGRAM_LOADED"
	ErrDifferentPrograms Status = "DPU_ERR_DIFFERENT_DPU_PROGRAMS"
	ErrUnknownSymbol     Status = "DPU_ERR_UNKNOWN_SYMBOL"
	ErrSymbolAccess      Status = "DPU_ERR_INVALID_SYMBOL_ACCESS"
	ErrMRAMAccess        Status = "DPU_ERR_INVALID_MRAM_ACCESS"
	ErrWRAMAccess        Status = "DPU_ERR_INVALID_WRAM_ACCESS"
	ErrIRAMAccess        Status = "DPU_ERR_INVALID_IRAM_ACCESS"
	ErrTransfer          Status = "DPU_ERR_INVALID_MEMORY_TRANSFER"
	ErrMRAMBusy          Status = "DPU_ERR_MRAM_BUSY"
	ErrAlreadyRunning    Status = "DPU_ERR_DPU_ALREADY_RUNNING"
	ErrFault             Status = "DPU_ERR_DPU_FAULT"
)

// Error returns the library's name for the status.
func (s Status) Error() string { return string(s) }

func (s Status) because(format string, args ...any) error {
	return fmt.Errorf("%w: %s", s, fmt.Sprintf(format, args...))
}
