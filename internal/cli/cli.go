// Package cli is the hpcsim command line.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"hpcsim/internal/base/excerpt"
	"hpcsim/internal/input/sdk"
	"hpcsim/internal/scenario"
	"hpcsim/internal/study"
	"hpcsim/sim"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
)

// Exit statuses.
const (
	exitOK       = 0
	exitFailed   = 1
	exitBadInput = 2
)

// A failure is an error that is not the fault of the input.
type failure struct{ error }

// failed marks err, if there is one, as a failure.
func failed(err error) error {
	if err == nil {
		return nil
	}
	return failure{err}
}

// Release is the version of the program.
const Release = "0.2.0"

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				return fmt.Sprintf("%s (%.12s)", Release, setting.Value)
			}
		}
	}
	return Release
}

// Execute runs a command line, without the program's name, and returns its exit status.
// Source is the simulator's own module. OwnsProcess says that the process does nothing else.
func Execute(ctx context.Context, args []string, stdout, stderr io.Writer, kinds []workloads.Kind, source fs.FS, ownsProcess bool) int {
	root := program{kinds, ownsProcess}.rootCommand(source)
	root.SetArgs(append([]string{}, args...))
	root.SetOut(stdout)
	root.SetErr(stderr)
	if len(args) > 0 && strings.HasPrefix(args[0], cobra.ShellCompRequestCmd) {
		root.SetErr(io.Discard) // PowerShell would print cobra's remarks into the user's line
	}

	command, err := root.ExecuteContextC(sdk.WithAnnouncements(ctx, stderr))
	var problems settings.Problems
	switch {
	case err == nil:
		return exitOK
	case errors.As(err, new(failure)) || ctx.Err() != nil:
		fmt.Fprintln(stderr, "error:", excerpt.Values(err.Error()))
		return exitFailed
	case errors.As(err, &problems):
		for i, problem := range problems {
			if i > 0 {
				fmt.Fprintln(stderr)
			}
			fmt.Fprintln(stderr, "error:", problem)
		}
	default:
		fmt.Fprintf(stderr, "error: %v\n   = help: %ssee `%s --help`\n", excerpt.Message(err.Error()), adviceOnFlag(command, err), command.CommandPath())
	}
	return exitBadInput
}

// adviceOnFlag knows the flags that newcomers expect, and that are something else here.
func adviceOnFlag(command *cobra.Command, err error) string {
	unknown, isUnknown := errors.AsType[*pflag.NotExistError](err)
	invalid, isInvalid := errors.AsType[*pflag.InvalidValueError](err)
	switch {
	case isUnknown && strings.Contains(unknown.GetSpecifiedName(), "."):
		return "a key is no flag, so write it without the dashes, as in job.nodes=64; "
	case command.Name() == "exec" && (isUnknown && unknown.GetSpecifiedName() == "out" || isInvalid && strings.Contains(invalid.GetValue(), ",")):
		return `exec makes one run and keeps no folder. For a sweep or a report, give ` + "`hpcsim run`" + ` a scenario with workload.kind = "program"; `
	}
	return ""
}

// A program is what every command knows.
type program struct {
	kinds       []workloads.Kind
	ownsProcess bool
}

func (p program) rootCommand(source fs.FS) *cobra.Command {
	root := &cobra.Command{
		Use:   "hpcsim",
		Short: "hpcsim predicts what real algorithms cost on simulated supercomputers",
		Example: `  hpcsim list
  hpcsim run mira-placement
  hpcsim init mira-placement
  hpcsim lab`,
		Version:       version(),
		SilenceErrors: true, SilenceUsage: true,
	}
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, command := range commands {
			command.GroupID = title
			root.AddCommand(command)
		}
	}
	group("Scenarios", listCommand(p), initCommand(), keysCommand(p), checkCommand(p), runCommand(p), schemaCommand(p))
	group("Studies", explainCommand(p), tuneCommand(p), reportCommand(p), slurmCommand(p), mergeCommand(p))
	group("Your own programs", sdkCommand(), dpuClangCommand(), execCommand(p))
	group("Machines", topoCommand(), validateCommand(p), calibrateCommand(p))
	group("Classes and your own code", labCommand(p.forStrangers()), labRunCommand(p.forStrangers()), lessonCommand(p.forStrangers()), newCommand(source))
	p.addCompletions(root)
	return root
}

// plan reads and checks the scenario of a command line. AnySize is for a caller that will not run every point.
func (p program) plan(command *cobra.Command, args []string, flags *limitFlags, anySize bool) (*scenario.Plan, study.Options, error) {
	limits, err := flags.options(command.Flags())
	if limits.OwnsProcess = p.ownsProcess; err != nil {
		return nil, limits, err
	}
	opened, err := scenario.Await(command.Context(), func() (*scenario.Scenario, error) { return scenario.OpenToCheck(args[0], args[1:]) })
	if err != nil {
		return nil, limits, err
	}
	memory := limits.Memory
	if anySize {
		memory = 0
	}
	plan, err := p.checked(command, opened, memory)
	return plan, limits, err
}

func (p program) checked(command *cobra.Command, s *scenario.Scenario, memory sim.Bytes) (*scenario.Plan, error) {
	plan, err := s.Check(command.Context(), p.kinds, memory)
	if err != nil {
		return nil, err
	}
	for _, note := range plan.Notes {
		fmt.Fprintln(command.ErrOrStderr(), "note:", settings.Printable(excerpt.Message(note)))
	}
	return plan, nil
}

func overwritesInput(argument string) error {
	return badArgument(argument, "the scenario reads that file, and it would be overwritten", "name another")
}

// needsArgument refuses a command line without its first argument.
func needsArgument(what string) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if len(args) > 0 {
			return nil
		}
		return settings.Problems{{Message: fmt.Sprintf("`%s` needs %s", command.CommandPath(), what), Remedy: "`hpcsim list` shows what is built in"}}
	}
}

func badArgument(argument, message, remedy string) error {
	return settings.Problems{{Origin: settings.Origin{Argument: argument}, Message: message, Remedy: remedy}}
}
