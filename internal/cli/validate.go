package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"hpcsim/internal/accuracy/measured"
	"hpcsim/internal/accuracy/validate"
	"hpcsim/workloads"
)

type validateOptions struct {
	program
	json, quick, full bool
	out               string
	limits            limitFlags
}

func groupNames() (names []string) {
	for _, g := range validate.Groups() {
		names = append(names, g.Name)
	}
	return names
}

func validateCommand(p program) *cobra.Command {
	o := validateOptions{program: p}
	command := &cobra.Command{
		Use:   "validate [GROUP …]",
		Short: "Compare the presets with measurements of the real machines",
		Long: "Rerun published experiments on the presets, print predicted beside measured, and plot them in validation.svg.\n" +
			"The groups are " + strings.Join(groupNames(), ", ") + ".",
		Example: `  hpcsim validate
  hpcsim validate aries-p2p --quick
  hpcsim validate --full --out checked`,
		ValidArgs: groupNames(),
		RunE:      o.run,
	}
	command.Flags().BoolVar(&o.quick, "quick", false, "run only the rows that take seconds together")
	command.Flags().BoolVar(&o.full, "full", false, "run every row")
	command.Flags().BoolVar(&o.json, "json", false, "print JSON in place of the tables")
	command.Flags().StringVar(&o.out, "out", "", "keep the plot as SVG and PNG, and the rows as JSON and CSV, in `DIR`")
	command.MarkFlagsMutuallyExclusive("quick", "full")
	o.limits.declare(command.Flags())
	return command
}

func (o *validateOptions) run(command *cobra.Command, groups []string) error {
	limits, err := o.limits.options(command.Flags())
	if err != nil {
		return err
	}
	for _, group := range groups {
		if !slices.Contains(groupNames(), group) {
			return badArgument(group, fmt.Sprintf("there is no group %q", group), "use "+strings.Join(groupNames(), ", "))
		}
	}
	if o.out != "" {
		if err := os.MkdirAll(o.out, 0o777); err != nil {
			return badArgument("--out "+o.out, "the results cannot be written there: "+err.Error(), "name a folder that you can write to")
		}
	}
	tier := measured.Default
	if o.quick {
		tier = measured.Quick
	} else if o.full {
		tier = measured.Full
	}
	started, stderr := time.Now(), command.ErrOrStderr()
	limits.OwnsProcess = o.ownsProcess
	stop := showProgress(stderr, &limits)
	report, err := validate.Run(command.Context(), o.kinds, tier, groups, limits)
	if stop(); err != nil {
		return failed(err)
	}
	write := report.WriteTable
	if o.json {
		write = report.WriteJSON
	}
	err = errors.Join(o.save(stderr, report), write(command.OutOrStdout()))
	fmt.Fprintf(stderr, "%d rows in %.1f s of wall time\n", len(report.Comparisons), time.Since(started).Seconds())
	if c, found := report.Failure(); found {
		err = errors.Join(err, fmt.Errorf("%s: %s", c.Experiment, c.Problem))
	}
	return failed(err)
}

func (o *validateOptions) save(stderr io.Writer, report *validate.Report) error {
	files := []workloads.File{
		{Name: "validation.svg", Write: func(w io.Writer) error { return report.WritePlot(w, "svg") }},
		{Name: "validation.png", Write: func(w io.Writer) error { return report.WritePlot(w, "png") }},
		{Name: "validation.json", Write: report.WriteJSON}, {Name: "validation.csv", Write: report.WriteCSV},
	}
	if o.out == "" {
		files = files[:1]
	}
	for _, file := range files {
		var content bytes.Buffer
		path, err := filepath.Join(o.out, file.Name), file.Write(&content)
		if err == nil {
			err = os.WriteFile(path, content.Bytes(), 0o666)
		}
		if err != nil {
			return fmt.Errorf("%s was not saved: %w", path, err)
		}
		fmt.Fprintln(stderr, "wrote", path)
	}
	return nil
}
