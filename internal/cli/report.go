package cli

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"hpcsim/analysis"
	"hpcsim/internal/scenario"
	"hpcsim/internal/study"
	"hpcsim/internal/study/results"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
)

type reportOptions struct {
	program
	limits    limitFlags
	observing observeFlags
	point     int
}

func reportCommand(p program) *cobra.Command {
	o := reportOptions{program: p}
	command := &cobra.Command{
		Use:   "report DIR",
		Short: "Write the report of a folder of results, or of one of its runs",
		Example: `  hpcsim report results
  hpcsim report results --run 3 --ranks 0-15`,
		Args: cobra.MatchAll(needsFolder, cobra.MaximumNArgs(1)),
		RunE: o.run,
	}
	countVar(command.Flags(), &o.point, "run", 0, "simulate run `N` again, and report its timeline and its machine")
	o.observing.declare(command.Flags(), false)
	o.limits.declare(command.Flags())
	return command
}

func (o *reportOptions) run(command *cobra.Command, args []string) error {
	source, err := results.Open(args[0])
	if err != nil {
		return unreadable(args[0], err)
	}
	manifest, published, err := source.Latest()
	if err != nil {
		return unreadable(args[0], err)
	}
	folders := source.WithParent()
	whole, missing := results.Load(manifest, folders, o.kinds)
	prefix, stderr := "", command.ErrOrStderr()
	if noteDamage(stderr, "it is not used", folders...) && missing != nil {
		fmt.Fprintln(stderr, "note:", settings.Printable(rerunRemedy(folders[len(folders)-1].Path)))
	}
	if command.Flags().Changed("run") || o.observing.given() {
		if whole, err = o.observe(command, manifest, whole); err != nil {
			return err
		}
		prefix = results.RunFolder(o.point)
	} else if missing != nil {
		fmt.Fprintf(stderr, "note: %d of %s have not finished\n", len(missing), analysis.Count(len(whole.Outcomes), "run"))
	}
	folder, err := createFolder(stderr, args[0])
	if err == nil {
		defer folder.Close(true)
		if published && prefix == "" {
			recallAssumptions(stderr, folder, manifest, whole)
		}
		if published || prefix != "" {
			err = folder.WriteAll(prefix, whole.Report())
		} else {
			err = publish(stderr, folder, manifest, whole, true)
		}
	}
	if err != nil {
		return failed(fmt.Errorf("the report was not saved: %w", err))
	}
	fmt.Fprintln(command.OutOrStdout(), "wrote", filepath.Join(args[0], prefix, "report.html"))
	return nil
}

// observe simulates one run again, and refuses to show it if it is no longer the run that the folder has.
func (o *reportOptions) observe(command *cobra.Command, manifest *results.Manifest, whole *analysis.Study) (*analysis.Study, error) {
	limits, err := o.limits.options(command.Flags())
	if err != nil {
		return nil, err
	}
	document, err := settings.ParseTOML("scenario.resolved.toml", manifest.Scenario)
	if err != nil {
		return nil, err
	}
	opened, err := scenario.New(document, nil)
	if err != nil {
		return nil, err
	}
	plan, err := o.onePoint(command, opened, o.point, limits)
	if err != nil {
		return nil, err
	} else if o.point >= len(whole.Outcomes) {
		return nil, noSuchRun(o.point, len(whole.Outcomes))
	} else if limits.Observe, err = o.observing.options(plan, true); err != nil {
		return nil, err
	}
	stop := showProgress(command.ErrOrStderr(), &limits)
	limits.OwnsProcess = o.ownsProcess
	one, kept := study.Run(command.Context(), plan, limits), whole.Outcomes[o.point]
	stop()
	if err := firstFailure(one, true); err != nil {
		return nil, failed(err)
	} else if now := one.Outcomes[0].Seconds(); kept.Result != nil && study.Repeats(kept.Result) && math.Abs(now-kept.Seconds()) > 1e-9*now {
		return nil, failed(fmt.Errorf("the run now takes %s, and the folder has %s: an input file or the model has changed, so run the study again",
			analysis.Quantity("time_s", now), analysis.Quantity("time_s", kept.Seconds())))
	}
	one.Outcomes[0].Params, one.Scenario = slices.DeleteFunc(kept.Params, func(p workloads.Param) bool { return p.Key == scenario.SeedKey }), plan.Resolved()
	one.Name += fmt.Sprint(": run ", o.point)
	return one, nil
}
