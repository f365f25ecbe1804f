package reduction

import (
	"bufio"
	"encoding/csv"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"

	"hpcsim/internal/input/table"
	"hpcsim/workloads"
)

var unsafeInName = regexp.MustCompile(`[^A-Za-z0-9_.+-]`)

// files returns TAU's files for each dump, and tidy tables for the last.
func (r *run) files() (files []workloads.File) {
	for dump, log := range r.log {
		s, taken := log.summary, map[string]bool{}
		for m, metric := range r.source.metrics() {
			name := fmt.Sprintf("mean.%d.0.0", dump)
			if m > 0 {
				folder := fmt.Sprintf("MULTI__%.200s", unsafeInName.ReplaceAllString(metric, "_"))
				for taken[folder] {
					folder += "_"
				}
				taken[folder], name = true, folder+"/"+name
			}
			files = append(files, workloads.File{Name: name, Write: func(w io.Writer) error { return s.writeMean(w, metric) }})
		}
		bins := r.binning.bins
		files = append(files, workloads.File{Name: fmt.Sprint("tau.histograms.", dump), Write: func(w io.Writer) error { return s.writeHistograms(w, bins) }})
	}
	last, binning := r.log[len(r.log)-1].summary, r.binning
	files = append(files,
		workloads.File{Name: "statistics.csv", Write: last.writeStatistics},
		workloads.File{Name: "histograms.csv", Write: func(w io.Writer) error { return last.writeBins(w, binning) }})
	if r.layout != nil {
		files = append(files, workloads.File{Name: "attachBE_connections", Write: r.layout.WriteConnections})
	}
	return files
}

// find returns an event's statistic in a column, which is zero if that was not reduced.
func (s *summary) find(event int, kind, metric string) statistic {
	if place := slices.IndexFunc(s.columns, func(c column) bool { return c.kind == kind && c.metric == metric }); place >= 0 {
		return s.statistics[event*len(s.columns)+place]
	}
	return statistic{}
}

// writeMean writes a TAU profile of the means over all threads. The attribute makes TAU's viewer offer the histograms.
func (s *summary) writeMean(w io.Writer, metric string) error {
	out, threads := bufio.NewWriter(w), float64(s.threads)
	fmt.Fprintf(out, "%d templated_functions_MULTI_%s\n", len(s.names), metric)
	out.WriteString("# Name Calls Subrs Excl Incl ProfileCalls % <metadata><attribute><name>TAU Internal Profile Attribute</name>" +
		"<value>collate_dump_dagstuhl</value></attribute> </metadata>\n")
	for event, name := range s.names {
		fmt.Fprintf(out, "\"%s\" %.16G %.16G %.16G %.16G 0 GROUP=\"TAU_DEFAULT\"\n", name,
			s.find(event, "calls", "").sum/threads, s.find(event, "subrs", "").sum/threads,
			s.find(event, exclusive, metric).sum/threads, s.find(event, "inclusive", metric).sum/threads)
	}
	out.WriteString("0 aggregates\n")
	return out.Flush()
}

// writeHistograms lists the events that have any histogram. A column without one has counts of 0.
func (s *summary) writeHistograms(w io.Writer, bins int) error {
	var events []int
	for event := range s.names {
		if s.keptCells(event, event+1) != nil {
			events = append(events, event)
		}
	}
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "%d\n%d\n%d\n", len(events), len(s.columns), bins)
	for _, column := range s.columns {
		fmt.Fprintln(out, column.label())
	}
	for _, event := range events {
		fmt.Fprintln(out, s.names[event])
		for cell := event * len(s.columns); cell < (event+1)*len(s.columns); cell++ {
			counts := s.histograms[cell]
			if counts == nil {
				counts = make([]int, bins)
			}
			fmt.Fprintf(out, "%.16G %.16G ", s.statistics[cell].min, s.statistics[cell].max)
			for _, count := range counts {
				fmt.Fprint(out, count, " ")
			}
			fmt.Fprintln(out)
		}
	}
	return out.Flush()
}

var cellHeader = []string{"event_id", "event", "metric", "column"}

func (s *summary) row(cell int, numbers ...float64) []string {
	event, column := cell/len(s.columns), s.columns[cell%len(s.columns)]
	row := []string{strconv.Itoa(event), table.Text(s.names[event]), table.Text(column.metric), column.kind}
	for _, number := range numbers {
		row = append(row, table.Number(number))
	}
	return row
}

func (s *summary) writeStatistics(w io.Writer) error {
	rows := [][]string{slices.Concat(cellHeader, []string{
		"threads", "contributors", "min", "max", "sum", "sumsqr", "mean_all", "stddev_all", "mean_contributors", "stddev_contributors", "kept",
	})}
	threads := float64(s.threads)
	for cell, c := range s.statistics {
		row := s.row(cell, threads, float64(c.contributors), c.min, c.max, c.sum, c.squares+c.sum*c.mean(), c.sum/threads, c.deviationOverAll(s.threads), c.mean(), c.deviation())
		rows = append(rows, append(row, strconv.FormatBool(s.kept[cell])))
	}
	return csv.NewWriter(w).WriteAll(rows)
}

// writeBins gives the edges of the bins that are not empty, which TAU's file leaves to be guessed.
func (s *summary) writeBins(w io.Writer, b binning) error {
	rows := [][]string{slices.Concat(cellHeader, []string{"bin", "from", "to", "threads", "rule"})}
	for cell, counts := range s.histograms {
		c := s.statistics[cell]
		edge := func(bin int) float64 { return min(c.min+float64(bin)*b.width(&c), c.max) }
		for bin, count := range counts {
			if count > 0 {
				rows = append(rows, append(s.row(cell, float64(bin), edge(bin), edge(bin+1), float64(count)), string(b.rule)))
			}
		}
	}
	return csv.NewWriter(w).WriteAll(rows)
}
