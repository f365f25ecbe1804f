package sdk

import (
	"debug/elf"
	"slices"
)

// Uses reports whether a program is linked against libdpu, and whether it calls MPI.
func Uses(program *elf.File) (dpus, mpi bool) {
	libraries, _ := program.ImportedLibraries()
	symbols, _ := program.DynamicSymbols()
	return slices.Contains(libraries, DPULibrary), slices.ContainsFunc(symbols, func(s elf.Symbol) bool {
		return s.Name == "MPI_Init" || s.Name == "MPI_Init_thread" || s.Name == "mpi_init_"
	})
}
