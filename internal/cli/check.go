package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"hpcsim/analysis"
	"hpcsim/internal/scenario"
	"hpcsim/machine/platform"
	"hpcsim/sim/settings"
)

func checkCommand(p program) *cobra.Command {
	return &cobra.Command{
		Use:   "check SCENARIO … [KEY=VALUE …]",
		Short: "Check scenarios or machine files, with the files that they name, and run nothing",
		Example: `  hpcsim check my.toml
  hpcsim check mira-placement job.nodes=1024`,
		Args: needsArgument("a scenario"),
		RunE: func(command *cobra.Command, args []string) error {
			sources := 1
			for sources < len(args) && !strings.Contains(args[sources], "=") {
				sources++
			}
			var all settings.Problems
			for _, source := range args[:sources] {
				verdict, err := p.check(command, source, args[sources:])
				if problems, isBadInput := errors.AsType[settings.Problems](err); isBadInput {
					all.Add(problems...)
				} else if err != nil {
					return err
				} else {
					fmt.Fprintf(command.OutOrStdout(), "%s is %s\n", settings.Printable(source), verdict)
				}
			}
			return all.Err()
		},
	}
}

func (p program) check(command *cobra.Command, source string, overrides []string) (verdict string, err error) {
	s, err := scenario.Await(command.Context(), func() (*scenario.Scenario, error) { return scenario.OpenMachine(source, overrides) })
	if err != nil {
		return "", err
	} else if s.IsMachineFile() {
		_, err := scenario.Await(command.Context(), func() (*platform.Platform, error) { return s.Platform(0) })
		return "a valid machine; a scenario also needs a [workload]", err
	}
	plan, err := p.checked(command, s, 0)
	if err != nil {
		return "", err
	}
	return "a valid scenario of " + analysis.Count(plan.Len(), "run"), nil
}
