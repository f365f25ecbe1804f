package sdk

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"hpcsim/internal/input/sdk/kernel"
)

// A wrapper stands for a compiler.
type wrapper struct {
	names    []string
	compiler string
	language string // a part of the script
}

var wrappers = []wrapper{
	{[]string{"mpicc"}, "${HPCSIM_CC:-cc}", ""},
	{[]string{"mpicxx", "mpic++"}, "${HPCSIM_CXX:-c++}", ""},
	{[]string{"mpif90", "mpifort", "mpif77"}, "${HPCSIM_FC:-gfortran}", "\n" + source("wrappers/fortran.sh")},
}

// Install writes the wrappers, headers and libraries into a folder. Its mpirun starts the given hpcsim.
func Install(ctx context.Context, folder, hpcsim string) error {
	built, err := Build(ctx)
	if err != nil {
		return err
	} else if folder, err = filepath.Abs(folder); err != nil {
		return err
	}
	files := map[string]string{}
	err = fs.WalkDir(os.DirFS(string(built)), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.Contains(path, ".so.") {
			var content []byte
			content, err = os.ReadFile(filepath.Join(string(built), path))
			files[path] = string(content)
		}
		return err
	})
	if err != nil {
		return err
	}
	for _, w := range wrappers {
		for _, name := range w.names {
			files["bin/"+name] = strings.NewReplacer("@SDK@", quoted(folder), "@COMPILER@", w.compiler, "@LANGUAGE@", w.language).Replace(source("wrappers/compiler.sh"))
		}
	}
	for _, name := range []string{"bin/mpirun", "bin/mpiexec"} {
		files[name] = strings.ReplaceAll(source("wrappers/mpirun.sh"), "@HPCSIM@", quoted(hpcsim))
	}
	addDPUHostFiles(files, folder)
	maps.Copy(files, kernel.Files())
	files["bin/dpu-upmem-dpurte-clang"] = strings.NewReplacer("@HPCSIM@", quoted(hpcsim), "@COMMAND@", kernel.Command, "@SDK@", quoted(folder)).Replace(source("wrappers/dpu-clang.sh"))
	files["bin/dpu-clang"] = files["bin/dpu-upmem-dpurte-clang"]
	for name, content := range files {
		mode := os.FileMode(0o644)
		if strings.HasPrefix(name, "bin/") {
			mode = 0o755
		}
		if err := writeFile(filepath.Join(folder, name), content, mode); err != nil {
			return err
		}
	}
	return compileModule(ctx, filepath.Join(folder, "include"))
}

// compileModule writes mpi.mod, whose format belongs to the user's Fortran compiler, if there is one.
func compileModule(ctx context.Context, include string) error {
	compiler, err := exec.LookPath(cmp.Or(os.Getenv("HPCSIM_FC"), "gfortran"))
	if err != nil {
		return nil
	}
	command := exec.CommandContext(ctx, compiler, "-fsyntax-only", "-I.", "mpi.f90")
	command.Dir = include
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("the SDK is ready for C and C++, but %s could not compile the module mpi (%w); name gfortran 10 or later in HPCSIM_FC\n%s", compiler, err, output)
	}
	return nil
}

func quoted(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
