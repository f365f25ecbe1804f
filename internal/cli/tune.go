package cli

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"hpcsim/internal/scenario"
	"hpcsim/internal/tune"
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

// usualRanges are what --keys searches.
var usualRanges = map[string]string{
	"aggregators": "workload.aggregators=1..256:x2", "buffer_size": "workload.buffer_size=1MiB..256MiB:x2",
	"stripe_count": "machine.storage.stripe_count=1,2,4,8,16,32,48,64,128,-1", "stripe_size": "machine.storage.stripe_size=1MiB..256MiB:x2",
	"fanout": "workload.fanout=2,3,4,6,8,12,16,24,32,64,128,256,512", "tasklets": "workload.tasklets=1..24", "block_size": "workload.block_size=8B..2KiB:x2",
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
	flags.StringSliceVar(&o.keys, "keys", nil, "`KEYS` to search over their usual range: "+strings.Join(slices.Sorted(maps.Keys(usualRanges)), ", "))
	countVar(flags, &o.Budget, "budget", 30, "most runs to make")
	flags.StringVar(&o.Metric, "metric", "time_s", "the metric; a bandwidth is maximised, and any other minimised")
	flags.BoolVar(&o.Maximise, "maximise", false, "seek the metric's highest value")
	flags.BoolVar(&o.minimise, "minimise", false, "seek the metric's lowest value")
	flags.StringVar(&o.out, "out", "tuned.toml", "the `FILE` for the winning scenario")
	flags.BoolVar(&o.json, "json", false, "print JSON in place of the table")
	command.MarkFlagsMutuallyExclusive("maximise", "minimise")
	o.limits.declare(flags)
	return command
}

func (o *tuneOptions) overrides(command *cobra.Command, args []string) (overrides []string, err error) {
	for _, key := range o.keys {
		usual := usualRanges[strings.TrimSpace(key[strings.LastIndex(key, ".")+1:])]
		if usual == "" {
			return nil, badArgument("--keys "+key, "that key has no usual range", "give its values, as in workload.aggregators=1..64:x2")
		}
		overrides = append(overrides, usual)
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
	o.Kinds, o.OwnsProcess, o.Maximise = o.kinds, o.ownsProcess, o.Maximise || strings.HasSuffix(o.Metric, "_Bps") && !o.minimise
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
