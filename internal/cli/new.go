package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"hpcsim/internal/teach/scaffold"
	"hpcsim/sim/settings"
)

func newCommand(source fs.FS) *cobra.Command {
	var kinds []string
	for _, kind := range scaffold.Kinds() {
		kinds = append(kinds, string(kind))
	}
	return &cobra.Command{
		Use:   "new " + strings.Join(kinds, "|") + " DIR",
		Short: "Start a Go module with your own strategy, workload or DPU kernel",
		Long: `Write a Go module into DIR, which must be new or empty. Its program is the whole of hpcsim with one addition:

  strategy  a way to place I/O aggregators, swept beside the built-in ones
  workload  an MPI program with keys of its own and a verified answer
  kernel    a DPU kernel and its host program, verified against the host

It comes with a test, a scenario and a copy of the simulator's source. Building it needs Go.`,
		Example:   "  hpcsim new strategy my-strategy",
		ValidArgs: kinds,
		Args:      func(_ *cobra.Command, args []string) error { return checkNewArguments(kinds, args) },
		RunE: func(command *cobra.Command, args []string) error {
			return runNew(command, source, scaffold.Kind(args[0]), args[1])
		},
	}
}

func checkNewArguments(kinds, args []string) error {
	choices := "one of " + strings.Join(kinds, ", ")
	switch {
	case len(args) == 0:
		return badArgument("", "`hpcsim new` needs a kind and a folder", "use "+choices+", as in `hpcsim new strategy my-strategy`")
	case !slices.Contains(kinds, args[0]):
		remedy := "use " + choices + ", and then the folder"
		if nearest, ok := settings.Nearest(args[0], kinds); ok {
			remedy = fmt.Sprintf("did you mean %q? Use %s", nearest, choices)
		}
		return badArgument(args[0], fmt.Sprintf("`hpcsim new` cannot make a %q", args[0]), remedy)
	case len(args) == 1 || args[1] == "":
		return badArgument("", "`hpcsim new` needs a folder to write to", fmt.Sprintf("name one, as in `hpcsim new %s my-%[1]s`", args[0]))
	case len(args) > 2:
		return badArgument(args[2], "`hpcsim new` takes one folder", "put a name with spaces in quotes")
	}
	return nil
}

func runNew(command *cobra.Command, source fs.FS, kind scaffold.Kind, dir string) error {
	err := scaffold.Write(command.Context(), source, kind, dir)
	switch {
	case errors.Is(err, scaffold.ErrOccupied):
		return badArgument(dir, fmt.Sprintf("nothing was written to %s: %v", dir, err), "name a new or empty folder")
	case err != nil && command.Context().Err() != nil:
		return fmt.Errorf("the module was not written: %w", err)
	case err != nil:
		return badArgument(dir, "the module cannot be written: "+err.Error(), "name a folder that you can write to, on a disk with room")
	}
	// Without -trimpath, Go's cache knows the copy of the simulator by its folder, and so compiles each one.
	next := "  go test -trimpath ./...\n  go run -trimpath . run scenario.toml\n"
	if dir = filepath.Clean(dir); dir != "." {
		next = "  cd " + asTyped(dir) + "\n" + next
	}
	file := settings.Printable(filepath.Join(dir, string(kind)+".go"))
	_, err = fmt.Fprintf(command.OutOrStdout(), "wrote a Go module; your %s is in %s\nNext:\n\n%s", kind, file, next)
	return failed(err)
}

var plainPath = regexp.MustCompile(`^[\pL\pN_./:-]+$`)

// asTyped writes a folder for cd. It prefers double quotes, which the shells of Windows understand too.
func asTyped(dir string) string {
	if dir = settings.Printable(filepath.ToSlash(dir)); strings.HasPrefix(dir, "-") {
		dir = "./" + dir
	}
	switch {
	case plainPath.MatchString(dir):
		return dir
	case !strings.ContainsAny(dir, "\"$`\\!"):
		return `"` + dir + `"`
	}
	return "'" + strings.ReplaceAll(dir, "'", `'\''`) + "'"
}
