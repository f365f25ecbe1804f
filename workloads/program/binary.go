package program

import (
	"debug/elf"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"hpcsim/internal/input/sdk"
	"hpcsim/sim"
)

// A binary is what a program's file says about how it can run. A script is a binary of which nothing is known.
type binary struct {
	path              string
	rebuilt, counts   bool
	usesDPUs, usesMPI bool
	globals           sim.Bytes
	// needsOwnProcess says why the ranks of a rebuilt program cannot share a process, or is empty.
	needsOwnProcess string
}

type unfitness struct{ complaint, remedy string }

const rebuild = "rebuild it with the wrappers of `hpcsim sdk`, or link it dynamically against MPICH"

// inspect finds a program, from the folder of the scenario that names it, and reads its file without starting it.
func inspect(name, scenarioFile string) (*binary, *unfitness) {
	if strings.Contains(name, "/") && !filepath.IsAbs(name) && scenarioFile != "" {
		name = filepath.Dir(scenarioFile) + "/" + name
	}
	path, err := exec.LookPath(name)
	if err == nil {
		path, err = filepath.Abs(path)
	}
	if err != nil {
		return nil, &unfitness{fmt.Sprintf("names %q, which is no program that can be run", name), "build it first, and write a program in this folder as ./NAME"}
	}
	b := &binary{path: path}
	file, err := elf.Open(path)
	if err != nil && isKernel(path) {
		return nil, &unfitness{"names a DPU kernel, which cannot run by itself", "name the host program that loads it"}
	} else if err != nil {
		return b, nil
	}
	defer file.Close()
	libraries, _ := file.ImportedLibraries()
	symbols, _ := file.DynamicSymbols()
	own, _ := file.Symbols()
	defines := func(name string) bool {
		return slices.ContainsFunc(own, func(s elf.Symbol) bool { return s.Name == name && s.Section != elf.SHN_UNDEF })
	}
	uses := func(name string) bool {
		return slices.ContainsFunc(symbols, func(s elf.Symbol) bool { return s.Name == name })
	}
	switch {
	case slices.ContainsFunc(libraries, isOpenMPIs) || uses("ompi_mpi_comm_world"):
		return nil, &unfitness{"names a program for Open MPI, whose binary interface differs from MPICH's", rebuild}
	case len(libraries) == 0:
		return nil, &unfitness{"names a statically linked program, whose MPI cannot be replaced", rebuild}
	case uses("mpi_init_f08_") || uses("mpi_init_thread_f08_"):
		return nil, &unfitness{"names a program with `use mpi_f08`, which hpcsim does not support", "change it to `use mpi` or mpif.h"}
	case slices.ContainsFunc(libraries, func(name string) bool { return strings.HasPrefix(name, sdk.DPULibrary+".") }):
		return nil, &unfitness{"names a program for UPMEM's own library, which needs real DPUs", "rebuild it and its kernel with the tools of `hpcsim sdk`"}
	case defines("MPIR_Process"):
		return nil, &unfitness{"names a program that has MPICH linked into it statically", rebuild}
	}
	b.rebuilt, b.counts = slices.Contains(libraries, sdk.Library), uses("hpcsim_blocks")
	b.usesDPUs, b.usesMPI = sdk.Uses(libraries, symbols)
	for _, section := range file.Sections {
		if slices.Contains([]string{".data", ".bss", ".tdata", ".tbss"}, section.Name) {
			b.globals += sim.Bytes(section.Size)
		}
	}
	b.needsOwnProcess = b.whyRanksCannotShare(libraries, symbols)
	return b, nil
}

func isOpenMPIs(library string) bool {
	return strings.HasPrefix(library, "libmpi_mpifh.") || slices.Contains([]string{"libmpi.so.1", "libmpi.so.20", "libmpi.so.40"}, library)
}

// statelessLibraries have no variables that belong to a rank, besides those that the runtime keeps apart.
var statelessLibraries = []string{"libc", "libm", "libmvec", "libdl", "librt", "libpthread", "libstdc++", "libgcc_s", "libquadmath", "libz", "libhpcsimmpi"}

// processWideCalls change something of which a process has only one.
var processWideCalls = []string{"pthread_create", "thrd_create", "fork", "chdir", "freopen", "freopen64", "dup2", "dlopen", "_exit", "alarm", "setitimer"}

// mostSwappedGlobals is where copying the globals at every switch begins to cost more than a process does.
const mostSwappedGlobals = 256 * sim.KiB

func (b *binary) whyRanksCannotShare(libraries []string, symbols []elf.Symbol) string {
	for _, library := range libraries {
		if name, _, _ := strings.Cut(library, ".so"); !slices.Contains(statelessLibraries, name) && !strings.HasPrefix(name, "ld-") {
			return "it uses " + library + ", whose variables the ranks would share"
		}
	}
	for _, s := range symbols {
		imported := s.Section == elf.SHN_UNDEF
		switch {
		case imported && elf.ST_BIND(s.Info) != elf.STB_WEAK && slices.Contains(processWideCalls, s.Name):
			return "it calls " + s.Name
		case imported && strings.HasPrefix(s.Name, "_ZNSt6thread"):
			return "it starts threads"
		case !imported && elf.ST_TYPE(s.Info) == elf.STT_OBJECT && strings.HasPrefix(s.Library, "libstdc++"):
			return "it was compiled without -fPIC"
		}
	}
	if b.globals > mostSwappedGlobals {
		return fmt.Sprintf("it has %v of global variables", b.globals)
	}
	return ""
}
