package cli

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"hpcsim/internal/scenario"
	"hpcsim/internal/study/tune"
	"hpcsim/sim/settings"
)

type tuneOptions struct {
	program
	tune.Options
	limits         limitFlags
	keys           []string
	out            string
	json, minimise bool
}

func tuneCommand(p program) *cobra.Command {
	o := tuneOptions{program: p}
	command := &cobra.Command{
		Use:   "tune SCENARIO [KEY=VALUES …]",
		Short: "Search the swept keys for the best setting, and write it as a scenario",
		Long:  "Search the swept keys, of the file and of the command line, for the best value of a metric within a budget of runs.",
		Example: `  hpcsim tune tree-fanout workload.fanout=2..64 --budget 12
  hpcsim tune my.toml --keys aggregators,buffer_size --metric bandwidth_Bps --out best.toml`,
		Args: needsArgument("a scenario"),
		RunE: o.run,
	}
	flags := command.Flags()
	flags.StringSliceVar(&o.keys, "keys", nil, "`KEYS` to search over their usual range: "+strings.Join(tune.UsualKeys(), ", "))
	countVar(flags, &o.Budget, "budget", 30, "most runs to make")
	flags.StringVar(&o.Metric, "metric", "time_s", "the metric; a bandwidth or an accepted load is maximised, and any other minimised")
	flags.BoolVar(&o.Maximise, "maximise", false, "seek the metric's highest value")
	flags.BoolVar(&o.minimise, "minimise", false, "seek the metric's lowest value")
	flags.StringVar(&o.out, "out", "tuned.toml", "the `FILE` for the winning scenario")
	flags.BoolVar(&o.json, "json", false, "print JSON in place of the table")
	command.MarkFlagsMutuallyExclusive("maximise", "minimise")
	o.limits.declare(flags)
	return command
}

func (o *tuneOptions) overrides(command *cobra.Command, args []string) (overrides []string, err error) {
	if len(o.keys) > 0 {
		written, err := scenario.Open(args[0], args[1:])
		if err != nil {
			return nil, err
		} else if overrides, err = tune.UsualRanges(written, o.kinds, o.keys); err != nil {
			return nil, err
		}
	}
	_, missing := os.Stat(o.out)
	switch {
	case !canHoldFile(o.out):
		return nil, badArgument("--out "+o.out, "a scenario cannot be written there", "name a file in a folder that exists")
	case missing == nil && !command.Flags().Changed("out"):
		return nil, badArgument("--out "+o.out, o.out+" exists already", "name another file with --out")
	}
	return append(overrides, args[1:]...), nil
}

func (o *tuneOptions) run(command *cobra.Command, args []string) error {
	started, stderr := time.Now(), command.ErrOrStderr()
	overrides, err := o.overrides(command, args)
	if err != nil {
		return err
	} else if o.Options.Options, err = o.limits.options(command.Flags()); err != nil {
		return err
	}
	opened, err := scenario.Open(args[0], overrides)
	if err != nil {
		return err
	} else if opened.Reads(o.out, o.kinds) {
		return overwritesInput("--out " + o.out)
	}
	o.Kinds, o.OwnsProcess, o.Maximise = o.kinds, o.ownsProcess, o.Maximise || (strings.HasSuffix(o.Metric, "_Bps") || o.Metric == "accepted_load") && !o.minimise
	stop := showProgress(stderr, &o.Options.Options)
	tuning, err := tune.Run(command.Context(), opened, o.Options)
	if stop(); err != nil {
		return err
	}
	for _, note := range tuning.Notes {
		fmt.Fprintln(stderr, "note:", settings.Printable(note))
	}
	write := tuning.WriteTable
	if o.json {
		write = tuning.WriteJSON
	}
	saveErr := errors.New("every run failed")
	if tuning.Winner != "" {
		saveErr = os.WriteFile(o.out, []byte(tuning.Winner), 0o666)
	}
	if err = write(command.OutOrStdout()); saveErr == nil {
		fmt.Fprintf(stderr, "wrote the best to %s, after %.1f s of wall time\n", o.out, time.Since(started).Seconds())
	}
	return failed(errors.Join(saveErr, err, command.Context().Err()))
}
