package calibrate

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"hpcsim/analysis"
	"hpcsim/machine/platform"
	"hpcsim/sim/settings"
)

// Errors are those of some rows, without their signs, as shares of what was measured.
type Errors struct {
	Rows         int     `json:"rows"`
	MedianBefore float64 `json:"median_error_before"`
	Median       float64 `json:"median_error"`
	Mean         float64 `json:"mean_error"`
	Worst        float64 `json:"worst_error"`
}

// Errors returns those of the rows that were held out, or of those that were fitted to.
func (c *Calibration) Errors(heldOut bool) (e Errors) {
	var before, after []float64
	for _, row := range c.Rows {
		if row.HeldOut == heldOut {
			before, after = append(before, math.Abs(row.Before/row.Value-1)), append(after, math.Abs(row.After/row.Value-1))
			e.Mean += after[len(after)-1]
		}
	}
	median := func(errors []float64) float64 {
		slices.Sort(errors)
		return (errors[len(errors)/2] + errors[(len(errors)-1)/2]) / 2
	}
	if e.Rows = len(after); e.Rows > 0 {
		e.MedianBefore, e.Median, e.Mean, e.Worst = median(before), median(after), e.Mean/float64(e.Rows), slices.Max(after)
	}
	return e
}

// WriteTable writes the rows, the keys and the errors for a person.
func (c *Calibration) WriteTable(w io.Writer) error {
	const mostRows = 60
	out := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(out, "benchmark\tat\tmeasured\tpredicted\terror\t")
	for _, row := range c.Rows[:min(len(c.Rows), mostRows)] {
		mark := ""
		if row.HeldOut {
			mark = "held out"
		}
		fmt.Fprintf(out, "%s\t%s\t%s\t%s\t%+.1f%%\t%s\n", settings.Printable(row.Series), settings.Printable(row.Label),
			analysis.Quantity(row.Metrics[0], row.Value), analysis.Quantity(row.Metrics[0], row.After), 100*(row.After/row.Value-1), mark)
	}
	if len(c.Rows) > mostRows {
		fmt.Fprintf(out, "--json gives %d more rows.\n", len(c.Rows)-mostRows)
	}
	fmt.Fprintln(out, "\nkey\tstart\tfitted\t")
	for _, key := range c.Keys {
		fmt.Fprintf(out, "%s\t%s\t%s\t%s\n", key.Name, key.Start, key.Value, key.remark())
	}
	fmt.Fprintln(out, "\nrows\t\tmedian error before\tafter\tmean\tworst")
	for i, name := range []string{"fitted to", "held out"} {
		if e := c.Errors(i == 1); e.Rows > 0 {
			fmt.Fprintf(out, "%s\t%d\t%.1f%%\t%.1f%%\t%.1f%%\t%.1f%%\n", name, e.Rows, 100*e.MedianBefore, 100*e.Median, 100*e.Mean, 100*e.Worst)
		} else {
			fmt.Fprintln(out, "No row was held out, so nothing checks the fit.")
		}
	}
	for _, note := range c.Notes {
		fmt.Fprintf(out, "Note: %s.\n", settings.Printable(note))
	}
	return out.Flush()
}

func (k Key) remark() string {
	if k.Undetermined != "" {
		return "not determined by the data: " + k.Undetermined
	}
	return fmt.Sprintf("± %.2g%%", 100*k.Uncertainty)
}

// WriteJSON writes one object.
func (c *Calibration) WriteJSON(w io.Writer) error {
	type jsonRow struct {
		File      string   `json:"file"`
		Line      int      `json:"line"`
		Overrides []string `json:"overrides"`
		Metric    string   `json:"metric"`
		Measured  float64  `json:"measured"`
		Predicted float64  `json:"predicted"`
		HeldOut   bool     `json:"held_out"`
	}
	document := struct {
		Format  int       `json:"format"`
		Keys    []Key     `json:"keys"`
		Fitted  Errors    `json:"fitted"`
		HeldOut Errors    `json:"held_out"`
		Notes   []string  `json:"notes,omitempty"`
		Rows    []jsonRow `json:"rows"`
	}{Format: 1, Keys: c.Keys, Fitted: c.Errors(false), HeldOut: c.Errors(true), Notes: c.Notes}
	for _, r := range c.Rows {
		document.Rows = append(document.Rows, jsonRow{r.Origin.File, r.Origin.Line, r.Overrides, strings.Join(r.Metrics, "+"), r.Value, r.After, r.HeldOut})
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(document)
}

// MachineFile returns the machine with its fitted keys, as a file that can stand for a preset. Overrides are those of the fit.
func (c *Calibration) MachineFile(overrides []string) string {
	var files, names []string
	for _, row := range c.Rows {
		if name := filepath.Base(row.Origin.File); !slices.Contains(files, name) {
			files = append(files, name)
		}
	}
	lines := map[string]string{}
	set := func(key string, value settings.Value, comment string) {
		if name, ofMachine := strings.CutPrefix(key, "machine."); ofMachine {
			if lines[name] == "" {
				names = append(names, name)
			}
			lines[name] = name + " = " + value.TOML() + comment + "\n"
		}
	}
	for _, override := range overrides {
		key, values, _ := settings.ParseArgument(override) // the fit has checked them
		if path, err := filepath.Abs(values[0].String()); key == "machine.preset" && err == nil && !slices.Contains(platform.Presets(), strings.ToLower(values[0].String())) {
			values[0] = values[0].WithText(filepath.ToSlash(path))
		}
		if key == "machine.preset" || key == "machine.kind" {
			set(key, values[0], "")
		} else {
			set(key, values[0], "  # assumed")
		}
	}
	summary := "fitted to " + strings.Join(files, ", ") + ", and not checked on other rows"
	if e := c.Errors(true); e.Rows > 0 {
		summary = fmt.Sprintf("fitted to %s; the median error on %s held out is %.1f%%", strings.Join(files, ", "), analysis.Count(e.Rows, "row"), 100*e.Median)
	}
	set("machine.validation", settings.Value{}.WithText(strings.ToValidUTF8(summary, "?")), "")
	comments := ""
	for _, key := range c.Keys {
		if key.Uncertainty == 0 && key.Value == key.Start {
			comments += fmt.Sprintf("# %s is %s\n", strings.TrimPrefix(key.Name, "machine."), key.remark())
			continue
		}
		_, values, _ := settings.ParseArgument("value=" + key.Value)
		set(key.Name, values[0], "  # fitted; "+key.remark())
	}
	text := "# Written by `hpcsim calibrate`. Give this file's name as a scenario's machine.preset.\n\n[machine]\n"
	for _, name := range names {
		text += lines[name]
	}
	return text + comments
}
