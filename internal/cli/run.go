package cli

import (
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"hpcsim/analysis"
	"hpcsim/internal/scenario"
	"hpcsim/internal/study"
	"hpcsim/workloads"
)

type runOptions struct {
	kinds       []workloads.Kind
	json        bool
	out         string
	limits      limitFlags
	ownsProcess bool
}

func runCommand(kinds []workloads.Kind, ownsProcess bool) *cobra.Command {
	options := runOptions{kinds: kinds, ownsProcess: ownsProcess}
	command := &cobra.Command{
		Use:   "run SCENARIO [KEY=VALUE[,VALUE…] …]",
		Short: "Run a scenario file or a built-in scenario",
		Long:  "Run a scenario file or a built-in scenario. KEY=VALUE overrides a key, and a list of values sweeps it.",
		Example: `  hpcsim run mira-placement
  hpcsim run mira-placement job.nodes=1024 workload.aggregators=4,8
  hpcsim run my.toml --out results`,
		Args: needsArgument("a scenario"),
		RunE: options.run,
	}
	command.Flags().BoolVar(&options.json, "json", false, "print JSON in place of the table")
	command.Flags().StringVar(&options.out, "out", "", "keep the results in `DIR`, as JSON and CSV, with the resolved scenario and the runs' files")
	options.limits.declare(command.Flags())
	return command
}

func (o *runOptions) run(command *cobra.Command, args []string) error {
	limits, err := o.limits.options(command.Flags())
	if err != nil {
		return err
	}
	started, stderr := time.Now(), command.ErrOrStderr()
	opened, err := scenario.Open(args[0], args[1:])
	if err != nil {
		return err
	}
	plan, err := opened.Check(command.Context(), o.kinds, limits.Memory)
	if err != nil {
		return err
	}
	var folder study.Folder
	if o.out != "" {
		if folder, err = study.OpenFolder(o.out); err != nil {
			return badArgument("--out "+o.out, "the results cannot be written there: "+err.Error(), "name a folder that you can write to")
		}
	}
	for _, note := range plan.Notes {
		fmt.Fprintln(stderr, "note:", note)
	}

	report, stop := showProgress(stderr)
	limits.Report, limits.OwnsProcess = report, o.ownsProcess
	results := study.Run(command.Context(), plan, limits)
	stop()

	// Saving comes first, since a closed pipe ends the program. Either is tried even if the other fails.
	var saveErr error
	if o.out != "" {
		saveErr = o.save(stderr, folder, results, plan)
	}
	write := results.WriteTable
	if o.json {
		write = results.WriteJSON
	}
	err = errors.Join(saveErr, write(command.OutOrStdout()))
	fmt.Fprintf(stderr, "%s in %.1f s of wall time\n", analysis.Count(plan.Len(), "run"), time.Since(started).Seconds())
	return failed(errors.Join(err, firstFailure(results, o.json), firstMiss(results, o.json)))
}

func (o *runOptions) save(stderr io.Writer, folder study.Folder, results *analysis.Study, plan *scenario.Plan) error {
	earlier, err := folder.Save(results, plan.Resolved())
	if earlier != "" {
		fmt.Fprintln(stderr, "note: the results that were there before are now in", earlier)
	}
	if err != nil {
		return fmt.Errorf("the results were not saved: %w", err)
	}
	fmt.Fprintln(stderr, "saved the results in", o.out)
	return nil
}

func firstMiss(results *analysis.Study, withCause bool) error {
	misses := results.Misses()
	if len(misses) == 0 {
		return nil
	}
	text := analysis.Count(len(misses), "expectation") + " missed"
	if withCause {
		text += ". " + misses[0]
	}
	return errors.New(text)
}

// firstFailure counts the failed runs. With withCause it also gives the first one's error, which a table shows itself.
func firstFailure(results *analysis.Study, withCause bool) error {
	for _, outcome := range results.Outcomes {
		if outcome.Result != nil {
			continue
		}
		text := fmt.Sprintf("%d of %s failed", results.Failures(), analysis.Count(len(results.Outcomes), "run"))
		if withCause {
			text += ": " + outcome.Error
		}
		return errors.New(text)
	}
	return nil
}
