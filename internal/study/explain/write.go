package explain

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"text/tabwriter"

	"hpcsim/analysis"
	"hpcsim/internal/record"
	"hpcsim/internal/study"
	"hpcsim/sim/settings"
	"hpcsim/workloads"
)

// An Explanation is a recorded study, with the upgrades that were tried on each run.
type Explanation struct {
	*analysis.Study
	Upgrades map[int][]Upgrade
}

var meanings = map[string]string{
	"compute": "ranks, filters and DPUs at work", "overhead": "software that sends, receives and makes calls", "latency": "hops and handshakes",
	"bandwidth": "moving the bytes, had each transfer been alone", "contention": "what sharing added to that",
	"waiting": "for locks, timers, busy cores and idle pipelines", "storage": "reads and writes under way",
}

func seconds(value float64) string { return analysis.Quantity("time_s", value) }

func percent(part, whole float64) string {
	return fmt.Sprintf("%5.1f%%", 100*part/max(whole, math.SmallestNonzeroFloat64))
}

// modelOf is empty for a run that failed or has no network.
func modelOf(o analysis.Outcome) (model string) {
	if o.Result != nil {
		model, _ = workloads.Detail[string](o.Result, "network_model")
	}
	return model
}

func labelOf(o analysis.Outcome) string {
	var parts []string
	for _, p := range o.Params {
		parts = append(parts, p.Name()+" = "+p.Value.String())
	}
	return settings.Printable(strings.Join(parts, ", "))
}

// WriteTable explains one run at length, and several a line each.
func (e Explanation) WriteTable(w io.Writer) error {
	out := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(out, settings.Printable(e.Name))
	if len(e.Outcomes) > 1 {
		e.writeSweep(out)
	} else if o := e.Outcomes[0]; o.Result != nil {
		writeRun(out, o)
		writeUpgrades(out, o, e.Upgrades[0])
	}
	return out.Flush()
}

func writeRun(out io.Writer, o analysis.Outcome) {
	r, machine := o.Recording, settings.Printable(o.Machine)
	if model := modelOf(o); model != "" {
		machine += "; network model: " + model
	}
	fmt.Fprintf(out, "%s\n\nThe critical path, in simulated time\n", strings.TrimSpace(machine+"\n"+labelOf(o)))
	for _, part := range r.Parts() {
		fmt.Fprintf(out, "  %s\t%10s\t%s\t%s\n", part.Name, seconds(part.Seconds), percent(part.Seconds, o.Seconds()), meanings[part.Name])
	}
	fmt.Fprintf(out, "  total\t%10s\t\t\n", seconds(o.Seconds()))
	const negligible = 0.0005
	for i, limit := range r.Limits {
		if limit.Seconds < negligible*o.Seconds() {
			break
		} else if i == 0 {
			fmt.Fprintln(out, "\nWhat set its pace")
		}
		fmt.Fprintf(out, "  %s\t%10s\t%s\n", settings.Printable(limit.Class), seconds(limit.Seconds), percent(limit.Seconds, o.Seconds()))
	}
	if len(r.Busiest) > 0 {
		fmt.Fprintln(out, "\nThe busiest resource of each class, over the whole run")
	}
	shown := map[string]bool{}
	for _, resource := range r.Busiest {
		if !shown[resource.Class] {
			shown[resource.Class] = true
			fmt.Fprintf(out, "  %s\t%s\n", settings.Printable(resource.Name), percent(resource.Busy, 1))
		}
	}
	for _, kernel := range r.Kernels {
		writeKernel(out, kernel)
	}
	for _, note := range o.Notes {
		fmt.Fprintf(out, "\nNote: %s.\n", settings.Printable(note))
	}
}

func advice(o analysis.Outcome, upgrades []Upgrade) string {
	if len(upgrades) == 0 || upgrades[0].Error != "" || workloads.Tied(upgrades[0].score(), scoreOf(o)) {
		return "none of them gains more than 1% alone"
	}
	return fmt.Sprintf("%s, which saves %s", upgrades[0].Name, strings.TrimSpace(percent(scoreOf(o)-upgrades[0].score(), scoreOf(o))))
}

func writeUpgrades(out io.Writer, o analysis.Outcome, upgrades []Upgrade) {
	if upgrades == nil {
		fmt.Fprintln(out, "\n--upgrades reruns it with each main resource doubled.")
		return
	}
	if latency := o.Metrics["mean_latency_s"]; latency > 0 {
		fmt.Fprintf(out, "\nThe mean latency is %s. Rerun with the same traffic and\n", seconds(latency))
	} else {
		fmt.Fprintln(out, "\nRerun with")
	}
	for _, u := range upgrades {
		if u.Error != "" {
			fmt.Fprintf(out, "  %s\tfailed: %s\n", u.Name, settings.Printable(u.Error))
		} else {
			fmt.Fprintf(out, "  %s\t%10s\t%+6.1f%%\n", u.Name, seconds(u.score()), 100*(u.score()-scoreOf(o))/max(scoreOf(o), math.SmallestNonzeroFloat64))
		}
	}
	if !study.Repeats(o.Result) {
		fmt.Fprintln(out, "Computing was measured anew in each rerun, so these differences may be noise. Add workload.compute=counted or none.")
		return
	} else if slices.ContainsFunc(upgrades, func(u Upgrade) bool { return u.Error == "" && !workloads.Tied(scoreOf(o), u.score()) }) {
		fmt.Fprintln(out, "An upgrade can slow a run, where it changes what a library chooses or which transfers meet.")
	}
	fmt.Fprintf(out, "The upgrade that helps most: %s.\n", advice(o, upgrades))
}

// pacemaker is the class of resource with the most time, or a cause that has more and that no resource accounts for.
func pacemaker(r *record.Recording) string {
	most, rest := record.Limit{}, 0.0
	for _, name := range record.CauseNames {
		rest += r.Causes[name]
	}
	for _, limit := range r.Limits {
		if rest -= limit.Seconds; limit.Seconds > most.Seconds {
			most = limit
		}
	}
	for _, part := range r.Parts() {
		if slices.Contains([]string{"compute", "overhead", "latency", "waiting"}, part.Name) && min(part.Seconds, rest) > most.Seconds {
			most = record.Limit{Class: part.Name, Seconds: part.Seconds}
		}
	}
	return most.Class
}

// commonModel returns the network model of the runs, unless they have several.
func (e Explanation) commonModel() (model string, mixed bool) {
	for _, o := range e.Outcomes {
		own := modelOf(o)
		if model = cmp.Or(model, own); own != "" && own != model {
			return "", true
		}
	}
	return model, false
}

func (e Explanation) writeSweep(out io.Writer) {
	lastColumn := ""
	if len(e.Upgrades) > 0 {
		lastColumn = "best upgrade"
	}
	model, mixed := e.commonModel()
	if model != "" {
		fmt.Fprintln(out, "network model:", model)
	}
	var causes []string
	for _, part := range (&record.Recording{Overhead: new(float64)}).Parts() {
		causes = append(causes, part.Name)
	}
	fmt.Fprintf(out, "\nrun\t\ttime\t%s\tpace set by\t%s\n", strings.Join(causes, "\t"), lastColumn)
	for id, o := range e.Outcomes {
		label := labelOf(o)
		if mixed && o.Result != nil && o.Param("model.network") == "" {
			label += ", network = " + modelOf(o)
		}
		if fmt.Fprintf(out, "%d\t%s\t", id, label); o.Result == nil {
			fmt.Fprintln(out, "failed"+strings.Repeat("\t", len(causes)+2))
			continue
		}
		fmt.Fprintf(out, "%s\t", seconds(o.Seconds()))
		for _, part := range o.Recording.Parts() {
			fmt.Fprintf(out, "%s\t", percent(part.Seconds, o.Seconds()))
		}
		fmt.Fprint(out, settings.Printable(pacemaker(o.Recording)))
		if fmt.Fprint(out, "\t"); e.Upgrades[id] != nil {
			fmt.Fprint(out, advice(o, e.Upgrades[id]))
		}
		fmt.Fprintln(out)
	}
	fmt.Fprintln(out, "\nThese are shares of the critical path, in simulated time. --run N explains one run at length.")
}

// WriteJSON writes one object.
func (e Explanation) WriteJSON(w io.Writer) error {
	type jsonRun struct {
		Params   map[string]settings.Value `json:"params"`
		Error    string                    `json:"error,omitempty"`
		Model    string                    `json:"network_model,omitempty"`
		Seconds  float64                   `json:"time_s"`
		Causes   map[string]float64        `json:"causes_s,omitempty"`
		Overhead *float64                  `json:"overhead_s,omitempty"`
		Limits   []record.Limit            `json:"limits,omitempty"`
		Busiest  []record.Resource         `json:"busiest,omitempty"`
		Kernels  []record.Kernel           `json:"kernels,omitempty"`
		Upgrades []Upgrade                 `json:"upgrades,omitempty"`
	}
	document := struct {
		Format int       `json:"format"`
		Runs   []jsonRun `json:"runs"`
	}{Format: 1}
	for id, o := range e.Outcomes {
		run := jsonRun{Params: map[string]settings.Value{}, Error: o.Error, Model: modelOf(o), Upgrades: e.Upgrades[id]}
		for _, p := range o.Params {
			run.Params[p.Key] = p.Value
		}
		if o.Result != nil {
			run.Seconds, run.Causes, run.Limits = o.Seconds(), o.Recording.Causes, o.Recording.Limits
			run.Overhead, run.Kernels = o.Recording.Overhead, o.Recording.Kernels
			for _, resource := range o.Recording.Busiest {
				run.Busiest = append(run.Busiest, record.Resource{Name: resource.Name, Class: resource.Class, Busy: resource.Busy})
			}
		}
		document.Runs = append(document.Runs, run)
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(document)
}
