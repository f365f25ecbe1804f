package sdk

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"
)

// Library is the name of the runtime, which programs that the wrappers built ask for.
const Library = "libhpcsimmpi.so"

// mpichNames are those under which binaries ask for MPICH. Each gets a library that leads to the runtime.
// The first also has mpichExtras, and the others are empty.
var mpichNames = []string{"libmpich.so.12", "libmpi.so.12", "libmpichfort.so.12", "libmpifort.so.12"}

// A Runtime is the folder of a built runtime, with include and lib in it.
type Runtime string

// Preloads returns the libraries that a program must load before its own. Loading them first also beats a binary's own search path.
func (r Runtime) Preloads(rebuilt bool) []string {
	paths := []string{filepath.Join(string(r), "lib", Library)}
	for _, name := range mpichNames {
		if !rebuilt {
			paths = append(paths, filepath.Join(string(r), "lib", name))
		}
	}
	return paths
}

const sharingLibrary = "libhpcsimsharing.so.1"

// Sharing returns the library that makes a program's large allocations share their pages.
func (r Runtime) Sharing() string { return filepath.Join(string(r), "lib", sharingLibrary) }

func compiler() string { return cmp.Or(os.Getenv("HPCSIM_CC"), "cc") }

// extraFlags lets the tests build the runtime with sanitizers and with warnings as errors.
func extraFlags() []string { return strings.Fields(os.Getenv("HPCSIM_RUNTIME_FLAGS")) }

// Available returns an error if this computer cannot build or run programs.
func Available() error {
	if runtime.GOOS != "linux" {
		return errors.New("programs can be run only on Linux")
	} else if _, err := exec.LookPath(compiler()); err != nil {
		return fmt.Errorf("running programs needs a C compiler, and there is no %s; install gcc, or name one in HPCSIM_CC", compiler())
	}
	return nil
}

// Build returns the runtime in the user's cache, after building it if it is not there.
func Build(ctx context.Context) (Runtime, error) {
	if err := Available(); err != nil {
		return "", err
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("there is no folder for the MPI runtime: %w", err)
	}
	folder := filepath.Join(cache, "hpcsim", "runtime-"+fingerprint())
	if _, err := os.Stat(folder); err == nil {
		return Runtime(folder), nil
	} else if err := os.MkdirAll(filepath.Dir(folder), 0o755); err != nil {
		return "", fmt.Errorf("%w; set XDG_CACHE_HOME to a folder that can be written", err)
	}
	lock := flock.New(folder + ".lock")
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	if _, err := os.Stat(folder); err == nil {
		return Runtime(folder), nil
	}
	work := folder + ".building"
	defer os.RemoveAll(work)
	if err := errors.Join(os.RemoveAll(work), buildIn(ctx, work)); err != nil {
		return "", fmt.Errorf("the MPI runtime could not be built: %w", err)
	}
	return Runtime(folder), os.Rename(filepath.Join(work, "out"), folder)
}

// generated returns the files that are written from the runtime's definitions, by their paths.
var generated = sync.OnceValue(func() map[string]string {
	extras, extraAliases := mpichExtras()
	return map[string]string{
		"out/include/mpi.h":           source("mpi/mpi.h"),
		"out/include/mpi_functions.h": declarations(),
		"out/include/mpif.h":          fortranHeader(),
		"out/include/mpi.f90":         fortranModule(),
		"bindings.c":                  fortranBindings(),
		"aliases.ld":                  aliases() + fortranAliases(),
		"extras.c":                    extras,
		"extras.ld":                   extraAliases,
	}
})

func fingerprint() string {
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendln(nil, hashOfSources(), runtime.GOARCH, compiler(), extraFlags())))
}

var hashOfSources = sync.OnceValue(func() []byte {
	hash := sha256.New()
	fmt.Fprintln(hash, mpichNames, generated())
	_ = fs.WalkDir(sources, ".", func(path string, entry fs.DirEntry, _ error) error {
		if !entry.IsDir() {
			fmt.Fprintln(hash, path, source(path))
		}
		return nil
	})
	return hash.Sum(nil)
})

func buildIn(ctx context.Context, work string) error {
	if err := errors.Join(os.CopyFS(work, sources), os.MkdirAll(filepath.Join(work, "out/lib"), 0o755)); err != nil {
		return err
	}
	for name, text := range generated() {
		if err := writeFile(filepath.Join(work, name), text, 0o644); err != nil {
			return err
		}
	}
	run := func(program string, args ...string) error {
		command := exec.CommandContext(ctx, program, args...)
		command.Dir = work
		if output, err := command.CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w\n%s", program, err, output)
		}
		return nil
	}
	flags := []string{"-c", "-std=gnu11", "-D_GNU_SOURCE", "-O2", "-g1", "-fPIC", "-fvisibility=hidden", "-Iout/include"}
	var compiling errgroup.Group
	compiling.SetLimit(runtime.GOMAXPROCS(0))
	link := append([]string{"-shared", "-o", "out/lib/" + Library, "-Wl,-soname," + Library, "-Wl,-Bsymbolic-functions", "-Wl,-z,now", "aliases.ld"}, extraFlags()...)
	compile := func(file string, own ...string) {
		compiling.Go(func() error {
			return run(compiler(), slices.Concat([]string{file, "-o", file + ".o"}, flags, own, extraFlags())...)
		})
	}
	// Generated code only passes its arguments on, and optimising it would take longer than it saves.
	compile("bindings.c", "-O0", "-I.")
	compile("extras.c", "-O0", "-I.", "-g0")
	link = append(link, "bindings.c.o")
	for _, file := range runtimeFiles() {
		link = append(link, file+".o")
		compile(file)
	}
	if err := compiling.Wait(); err != nil {
		return err
	}
	steps := [][]string{
		append([]string{compiler()}, append(link, "-ldl", "-lm", "-lpthread")...),
		append([]string{compiler(), "linked/counting.c"}, flags...),
		append([]string{compiler(), "linked/sharing.c"}, flags...),
		{compiler(), "-shared", "-o", "out/lib/" + sharingLibrary, "sharing.o", "out/lib/" + Library},
		{"ar", "rcs", "out/lib/libhpcsimcounting.a", "counting.o"},
	}
	content := append([]string{"extras.c.o", "extras.ld"}, extraFlags()...)
	for _, name := range mpichNames {
		steps = append(steps, append([]string{compiler(), "-shared", "-o", "out/lib/" + name, "-Wl,-soname," + name, "-Wl,--no-as-needed", "out/lib/" + Library}, content...))
		content = nil
	}
	for _, step := range steps {
		if err := run(step[0], step[1:]...); err != nil {
			return err
		}
	}
	return buildDPULibrary(work, run)
}

func writeFile(path, text string, mode os.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(text), mode)
}
