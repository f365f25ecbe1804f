package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"hpcsim/analysis"
	"hpcsim/internal/base/private"
	"hpcsim/internal/scenario"
	"hpcsim/internal/study"
	"hpcsim/internal/study/assumptions"
	"hpcsim/internal/study/results"
	"hpcsim/sim/settings"
)

// assumptionFlags are those of `explain --assumptions`.
type assumptionFlags struct {
	wanted bool
	vary   []string
	out    string
}

func (a *assumptionFlags) declare(command *cobra.Command) {
	flags := command.Flags()
	flags.BoolVar(&a.wanted, "assumptions", false, "vary the assumed constants, and say which conclusions survive")
	flags.StringArrayVar(&a.vary, "vary", nil, "with --assumptions, a range of your own, as `KEY=VALUE,VALUE…`; may be repeated")
	flags.StringVar(&a.out, "out", "", "with --assumptions, keep the runs and a report in `DIR`; the same command then resumes")
}

// check refuses flags that do not go together, and returns the user's own ranges.
func (a *assumptionFlags) check(command *cobra.Command) (ranges []assumptions.Range, err error) {
	for _, name := range []string{"vary", "out"} {
		if !a.wanted && command.Flags().Changed(name) {
			return nil, badArgument("--"+name, "--"+name+" needs --assumptions", "add --assumptions")
		}
	}
	for _, name := range []string{"upgrades", "trace", "ranks"} {
		if a.wanted && command.Flags().Changed(name) {
			return nil, badArgument("--"+name, "--"+name+" does not go with --assumptions", "give them in separate commands")
		}
	}
	for _, argument := range a.vary {
		key, values, err := settings.ParseArgument(argument)
		if err != nil {
			return nil, err
		}
		ranges = append(ranges, assumptions.Range{Key: key, Values: values})
	}
	return ranges, nil
}

// varyAssumptions runs a plan as `hpcsim run` does, and then again with its assumed constants changed.
func (o *explainOptions) varyAssumptions(command *cobra.Command, plan *scenario.Plan, ranges []assumptions.Range, limits study.Options) error {
	ctx, started, stderr := command.Context(), time.Now(), command.ErrOrStderr()
	inquiry, err := assumptions.Prepare(ctx, plan, o.kinds, ranges)
	if err != nil {
		return err
	}
	asRun := runOptions{program: o.program, out: o.assumptions.out}
	part, _, _ := asRun.part(plan) // only a shard can be refused
	var kept *keeper
	var folder *results.Folder
	if asRun.out != "" {
		if limits.Observe, err = asRun.observing.options(plan, fitsRecording(plan)); err != nil {
			return err
		} else if kept, err = asRun.newKeeper(command.ErrOrStderr(), plan, part, nil, &limits); err != nil {
			return err
		}
		folder = kept.Folder
		defer kept.Close(true)
	}

	stop := showProgress(stderr, &limits)
	base := study.Run(ctx, part, limits)
	base.Scenario = plan.Resolved()
	findings, cost, err := inquiry.Vary(ctx, base, assumptions.Options{Options: limits, Folder: folder})
	stop()

	if kept != nil {
		kept.reused.Add(int64(cost.Reused))
		if findings != nil {
			findings.Study = kept.manifest.ID
			private.Of(base).AddSection(findings.Section())
		}
		// Publishing comes first, since it moves aside the findings of another study.
		if err = errors.Join(err, kept.finish(command, base, nil)); findings != nil {
			err = errors.Join(err, folder.Write(results.AssumptionsFile, findings.WriteJSON))
		}
	}
	if findings == nil {
		return failed(err)
	} else if base.Failures() < plan.Len() {
		write := findings.WriteTable
		if o.json {
			write = findings.WriteJSON
		}
		err = errors.Join(err, write(command.OutOrStdout()), findings.Failure())
	}
	fmt.Fprintf(stderr, "%s in %.1f s of wall time%s\n", analysis.Count(plan.Len()+cost.Runs, "run"), time.Since(started).Seconds(), kept.reuseNote())
	return failed(errors.Join(err, firstFailure(base, true)))
}

// recallAssumptions puts into a study's report what an earlier `explain --assumptions` found of the same study.
func recallAssumptions(stderr io.Writer, folder *results.Folder, m *results.Manifest, s *analysis.Study) {
	path := filepath.Join(folder.Path, results.AssumptionsFile)
	file, err := os.Open(path)
	var findings *assumptions.Findings
	if err == nil {
		defer file.Close()
		findings, err = assumptions.ReadJSON(file)
	}
	if err == nil && findings.Study == m.ID {
		private.Of(s).AddSection(findings.Section())
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		fmt.Fprintf(stderr, "note: the report leaves out %s: %s\n", path, settings.Printable(err.Error()))
	}
}
