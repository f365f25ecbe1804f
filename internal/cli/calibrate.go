package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"hpcsim/analysis"
	"hpcsim/internal/accuracy/calibrate"
	"hpcsim/internal/scenario"
	"hpcsim/sim/settings"
)

type calibrateOptions struct {
	calibrate.Options
	machine, out, timeout string
	json                  bool
}

func calibrateCommand(p program) *cobra.Command {
	o := calibrateOptions{Options: calibrate.Options{Kinds: p.kinds}}
	command := &cobra.Command{
		Use:   "calibrate FILE[:KEY=VALUE,…] … [KEY=VALUE …]",
		Short: "Fit a machine to your own measurements, and write it as a machine file",
		Long: "Fit a machine to the output of the OSU or Intel MPI benchmarks, nccl-tests, IOR, mdtest or PrIM, or to a CSV table, and write it as a machine file.\n" +
			"KEY=VALUE gives what the files do not say, such as job.nodes, or changes the machine that the fit starts from.\n" +
			"After a file's name and a colon, it holds for that file alone. Ctrl-C keeps the best fit so far.",
		Example: `  hpcsim calibrate osu_latency.txt osu_bw.txt --out mine.toml
  hpcsim calibrate allreduce.txt job.nodes=8 job.ranks_per_node=4 --machine mine.toml --fit reduce_bandwidth
  hpcsim calibrate ring.txt:nodes=2,algorithm=ring alltoall.txt:nodes=4 job.ranks_per_node=16 machine.library=open-mpi
  hpcsim calibrate all_reduce-*.log alltoall-*.log --machine dgx-h100 --out gpus.toml
  hpcsim calibrate ior-*.txt mdtest.txt machine.storage.osts=16 machine.storage.stripe_count=4 --out lustre.toml
  hpcsim run allreduce machine.preset=mine.toml`,
		RunE: o.run,
	}
	flags := command.Flags()
	flags.StringVar(&o.machine, "machine", "", "the preset or machine file to start from (default: cluster, or upmem for DPUs)")
	flags.StringSliceVar(&o.Keys, "fit", nil, "the `KEYS` of [machine] to fit; a+b scales two alike (default: those that the benchmarks bear on)")
	flags.Float64Var(&o.HoldOut, "hold-out", 0.25, "the `SHARE` of the rows to keep back for checking the fit")
	countVar(flags, &o.MaxRanks, "max-ranks", 0, "skip measurements of more ranks (default: 64, but use each file's smallest job of up to 512; 4096 for IOR and mdtest)")
	countVar(flags, &o.Calls, "calls", 0, "reads, writes or opens to simulate of each long run of IOR or mdtest, on all ranks together (default: 512)")
	countVar(flags, &o.Evaluations, "evaluations", 3000, "most work to do, in simulations of all the measurements")
	flags.StringVar(&o.timeout, "timeout", "", "most wall `TIME` for the search, such as 90s, after which the best fit so far is written")
	flags.StringVar(&o.out, "out", "calibrated.toml", "the machine `FILE` to write")
	flags.BoolVar(&o.json, "json", false, "print JSON in place of the tables")
	return command
}

var overrideForm = regexp.MustCompile(`^(seed|(machine|job|model|workload)\.[\w.]+)\s*=`)

func (o *calibrateOptions) run(command *cobra.Command, args []string) error {
	var files []string
	var sources []calibrate.Source
	for _, arg := range slices.DeleteFunc(slices.Clone(args), overrideForm.MatchString) {
		source := calibrate.ParseSource(arg)
		files, sources = append(files, source.Path), append(sources, source)
	}
	o.Overrides = slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return !overrideForm.MatchString(arg) })
	if err := o.check(files, command.Flags().Changed("out")); err != nil {
		return err
	}
	if command.Flags().Changed("max-ranks") && o.MaxRanks < 1 {
		return badArgument(fmt.Sprint("--max-ranks ", o.MaxRanks), "no measurement has so few ranks", "leave it out")
	}
	if command.Flags().Changed("calls") && (o.Calls < 1 || o.Calls > 1<<24) {
		return badArgument(fmt.Sprint("--calls ", o.Calls), "the calls must be from 1 to 16777216", "leave it out")
	}
	if command.Flags().Changed("timeout") {
		var err error
		if o.Timeout, err = parseTimeout(o.timeout); err != nil {
			return err
		}
	}
	data, err := scenario.Await(command.Context(), func() (*calibrate.Data, error) { return calibrate.Read(sources, o.Overrides) })
	if err != nil {
		return err
	}
	if o.machine == "" && !slices.ContainsFunc(o.Overrides, func(s string) bool {
		return strings.HasPrefix(s, "machine.preset") || strings.HasPrefix(s, "machine.kind")
	}) {
		if o.machine = "cluster"; slices.Contains(data.Measurements[0].Overrides, "workload.kind=pim") {
			o.machine = "upmem"
		}
	}
	if o.machine != "" {
		o.Overrides = slices.Insert(o.Overrides, 0, "machine.preset="+quoteArgument(o.machine))
	}
	if start, err := scenario.FromOverrides(o.Overrides...); err == nil && start.Reads(o.out, o.Kinds) {
		return overwritesInput("--out " + o.out)
	}
	started, stderr := time.Now(), command.ErrOrStderr()
	o.Report = reportEvaluations(stderr, started)
	calibration, err := calibrate.Fit(command.Context(), data, o.Options)
	if errors.As(err, new(settings.Problems)) {
		return err
	} else if err != nil {
		return failed(err)
	}
	write := calibration.WriteTable
	if o.json {
		write = calibration.WriteJSON
	}
	copies, saveErr := calibration.Save(o.out, o.Overrides)
	if err = write(command.OutOrStdout()); saveErr != nil {
		return failed(errors.Join(saveErr, err))
	}
	for _, name := range copies {
		fmt.Fprintf(stderr, "the machine file needs the copy %s; keep the two together\n", name)
	}
	if calibration.Failure != "" {
		return failed(errors.Join(fmt.Errorf("the fit failed: %s, so %s is marked as failed\n   = help: %s", calibration.Failure, o.out,
			"check the job, the units and the notes; fit more keys; fit unlike runs apart; or start from a machine more like yours with --machine"), err))
	}
	fmt.Fprintf(stderr, "wrote %s in %.1f s of wall time; use it as machine.preset=%[1]s\n", o.out, time.Since(started).Seconds())
	if calibration.Unfinished != "" {
		unfinished := fmt.Errorf("%s, so %s has the best fit so far, and is marked as unfinished", calibration.Unfinished, o.out)
		if command.Context().Err() != nil {
			return failed(errors.Join(unfinished, err))
		}
		fmt.Fprintln(stderr, "note:", unfinished)
	}
	return failed(err)
}

// quoteArgument makes text one value of an override, whose quotes know no escapes.
func quoteArgument(text string) string {
	if strings.Contains(text, `"`) {
		return "'" + text + "'"
	}
	return `"` + text + `"`
}

func (o *calibrateOptions) check(files []string, outGiven bool) error {
	target, missing := os.Stat(o.out)
	isTarget := func(path string) bool {
		info, err := os.Stat(strings.TrimPrefix(path, "machine.preset="))
		return missing == nil && err == nil && os.SameFile(info, target)
	}
	folder, folderErr := os.Stat(filepath.Dir(o.out))
	switch {
	case len(files) == 0:
		return settings.Problems{{Message: "`hpcsim calibrate` needs a file of measurements", Remedy: "see `hpcsim calibrate --help`"}}
	case !(o.HoldOut >= 0 && o.HoldOut <= 0.5):
		return badArgument(fmt.Sprint("--hold-out ", o.HoldOut), "the share held out must be from 0 to 0.5", "leave it out for a quarter")
	case o.Evaluations < 1:
		return badArgument(fmt.Sprint("--evaluations ", o.Evaluations), "there must be at least one evaluation", "leave it out")
	case !strings.HasSuffix(strings.ToLower(o.out), ".toml") || folderErr != nil || !folder.IsDir() || missing == nil && target.IsDir():
		return badArgument("--out "+o.out, "a machine file cannot be written there", "name a file that ends in .toml, in a folder that exists")
	case slices.ContainsFunc(slices.Concat(files, o.Overrides, []string{o.machine}), isTarget):
		return badArgument("--out "+o.out, "the fit reads that file, and the result would build on it", "name another with --out")
	case missing == nil && !outGiven:
		return badArgument("--out "+o.out, o.out+" exists already", "name a file with --out, which may be that one")
	}
	return nil
}

func reportEvaluations(w io.Writer, started time.Time) func(int) {
	const gap = 5 * time.Second
	next := gap
	return func(evaluations int) {
		if elapsed := time.Since(started); elapsed >= next {
			next = 2 * elapsed
			fmt.Fprintf(w, "[%v] %s so far\n", elapsed.Round(time.Second), analysis.Count(evaluations, "evaluation"))
		}
	}
}
