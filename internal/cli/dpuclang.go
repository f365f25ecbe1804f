package cli

import (
	"os"

	"github.com/spf13/cobra"

	"hpcsim/internal/input/sdk/kernel"
	"hpcsim/machine/pim"
)

// dpuClangCommand is what the SDK's dpu-upmem-dpurte-clang runs.
func dpuClangCommand() *cobra.Command {
	return &cobra.Command{
		Use: kernel.Command + " SDK [ARGUMENT...]", Hidden: true, DisableFlagParsing: true, Args: cobra.MinimumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			program, err := kernel.Build(command.Context(), args[0], args[1:], command.OutOrStdout(), command.ErrOrStderr())
			if err == nil && program != "" {
				err = checkLinked(program)
			}
			return failed(err)
		},
	}
}

// checkLinked removes a program that no DPU could load, so that make does not take it for done.
func checkLinked(name string) error {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return err
	}
	file, err := os.ReadFile(name)
	if err != nil {
		return err
	}
	if _, err = pim.ReadProgram(name, file); err != nil {
		os.Remove(name)
	}
	return err
}
