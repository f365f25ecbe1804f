package sdk

import (
	"debug/elf"
	"slices"
)

// Uses reports from a program's libraries and dynamic symbols whether it is linked against libdpu, and whether it calls MPI.
func Uses(libraries []string, symbols []elf.Symbol) (dpus, mpi bool) {
	return slices.Contains(libraries, DPULibrary), slices.ContainsFunc(symbols, func(s elf.Symbol) bool {
		return s.Name == "MPI_Init" || s.Name == "MPI_Init_thread" || s.Name == "mpi_init_"
	})
}
