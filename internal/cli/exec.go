package cli

import (
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/spf13/cobra"

	"hpcsim/internal/base/device"
	"hpcsim/internal/input/sdk"
	"hpcsim/internal/scenario"
	"hpcsim/internal/study"
	"hpcsim/sim/settings"
)

func sdkCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "sdk DIR",
		Short:   "Write the compilers and the mpirun with which your own programs build for the simulator",
		Example: "  hpcsim sdk ~/sdk",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			self, err := os.Executable()
			if err == nil {
				err = sdk.Install(command.Context(), args[0], self)
			}
			if err == nil {
				bin, _ := filepath.Abs(filepath.Join(args[0], "bin"))
				fmt.Fprintf(command.ErrOrStderr(), "wrote the wrappers into %s; put that folder first on your PATH\n", bin)
			}
			return failed(err)
		},
	}
}

type execOptions struct {
	program
	ranks  int
	output outputFlags
	limits limitFlags
}

func execCommand(p program) *cobra.Command {
	o := execOptions{program: p}
	command := &cobra.Command{
		Use:   "exec [-n RANKS] [KEY=VALUE …] -- PROGRAM [ARG …]",
		Short: "Run your own MPI program or UPMEM host program on a simulated machine",
		Long:  "Run your own MPI program or UPMEM host program on a simulated machine, in the working folder. Its output passes through, and the prediction goes to standard error.",
		Example: `  hpcsim exec -n 64 -- ./app input
  hpcsim exec -n 32768 machine.preset=theta workload.compute=counted -- ./app input
  hpcsim exec machine.preset=upmem -- bin/host`,
		RunE: o.run,
	}
	command.Flags().VarP((*countFlag)(&o.ranks), "ranks", "n", "the number of `RANKS`; by default one, unless keys size the job")
	o.output.declare(command)
	o.limits.declare(command.Flags())
	return command
}

// defaultExecPreset is the machine of a program for which none is named.
const defaultExecPreset = "cluster"

// presetFor returns the server for a host of DPUs that has no use for a network.
func presetFor(name string, overrides []string) string {
	path, _ := exec.LookPath(name)
	file, err := elf.Open(path)
	if err != nil { // the workload says what is wrong with it
		return defaultExecPreset
	}
	defer file.Close()
	libraries, _ := file.ImportedLibraries()
	symbols, _ := file.DynamicSymbols()
	dpus, mpi := sdk.Uses(libraries, symbols)
	if dpus && !mpi && !slices.ContainsFunc(overrides, func(override string) bool { return strings.HasPrefix(override, device.DPU.KeyPrefix()) }) {
		return device.DPU.Server.Preset
	}
	return defaultExecPreset
}

func setsAny(overrides []string, keys ...string) bool {
	return slices.ContainsFunc(overrides, func(override string) bool {
		key, _, _ := strings.Cut(override, "=")
		return slices.Contains(keys, key)
	})
}

// fitted puts as few ranks on a node as let the job fit the machine, unless the user has said how many.
func (o *execOptions) fitted(command *cobra.Command, overrides, words []string) (*scenario.Scenario, error) {
	const mostPerNode = 1024
	for perNode := 1; perNode <= mostPerNode && !setsAny(overrides, "job.ranks_per_node", "job.nodes", "job.mapping_file"); perNode *= 2 {
		packed, err := o.scenario(command, append(slices.Clone(overrides), fmt.Sprint("job.ranks_per_node=", perNode)), words)
		if err != nil {
			break
		} else if point, _ := packed.Prepare(0, o.kinds); point.Platform != nil {
			return packed, nil
		}
	}
	return o.scenario(command, overrides, words)
}

func (o *execOptions) scenario(command *cobra.Command, overrides, words []string) (*scenario.Scenario, error) {
	text, err := toml.Marshal(struct {
		Name    string   `toml:"name"`
		Command []string `toml:"command"`
	}{filepath.Base(words[0]), words})
	if err != nil {
		return nil, err
	}
	base, err := settings.ParseTOML("", strings.Replace(string(text), "\ncommand", "\nworkload.kind = 'program'\nworkload.command", 1))
	if err != nil {
		return nil, err
	}
	if !setsAny(overrides, "machine.preset", "machine.kind") {
		overrides = append([]string{"machine.preset=" + presetFor(words[0], overrides)}, overrides...)
	}
	if alone, err := scenario.New(base, overrides); err == nil && o.ranks <= 1 && alone.IsOnServer() {
		return alone, nil
	}
	if command.Flags().Changed("ranks") {
		overrides = append(overrides, fmt.Sprint("job.ranks=", o.ranks))
	} else if !setsAny(overrides, "job.ranks", "job.nodes") {
		overrides = append(overrides, "job.ranks=1")
	}
	return scenario.New(base, overrides)
}

func (o *execOptions) run(command *cobra.Command, args []string) error {
	dash, stderr := command.ArgsLenAtDash(), command.ErrOrStderr()
	if dash < 0 || dash == len(args) {
		return settings.Problems{{Message: "`hpcsim exec` needs a program after --", Remedy: "write it like `hpcsim exec -n 4 -- ./app input`"}}
	}
	limits, err := o.limits.options(command.Flags())
	if limits.OwnsProcess, limits.Workers = o.ownsProcess, 1; err != nil {
		return err
	}
	opened, err := o.fitted(command, args[:dash], args[dash:])
	if err != nil {
		return err
	}
	plan, err := o.checked(command, opened, limits.Memory)
	if err != nil {
		return err
	}
	input, _ := command.InOrStdin().(*os.File)
	done := study.Run(sdk.WithConsole(command.Context(), sdk.Console{In: input, Out: command.OutOrStdout(), Err: stderr}), plan, limits)
	done.Scenario = plan.Resolved()
	if len(done.Outcomes) == 1 && done.Outcomes[0].Result == nil && !o.output.json {
		return failed(errors.New(done.Outcomes[0].Error))
	} else if err := o.output.write(stderr, done); err != nil {
		return failed(err)
	}
	return failed(o.output.verdict(done))
}
