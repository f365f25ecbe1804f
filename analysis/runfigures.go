package analysis

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"hpcsim/internal/base/ranges"
	"hpcsim/internal/chart"
	"hpcsim/internal/record"
	"hpcsim/sim"
)

// recording returns that of a study of one run, or nil.
func (s *Study) recording() *record.Recording {
	if len(s.Outcomes) > 1 || s.Outcomes[0].Result == nil {
		return nil
	}
	return s.Outcomes[0].Recording
}

func picosecondAxis(length int64) chart.Axis {
	axis := timeAxis("virtual time", sim.Time(length).Seconds())
	axis.Unit *= float64(sim.Second)
	return axis
}

// runFigures show what happened within one run.
func runFigures(r *record.Recording, seconds float64) (figures []chart.Figure) {
	var bars []chart.Bar
	longest := 0.0
	for _, part := range r.Parts() {
		bars, longest = append(bars, chart.Bar{Label: part.Name, Parts: []float64{part.Seconds}, Note: Quantity("time_s", part.Seconds)}), max(longest, part.Seconds)
	}
	figures = append(figures, chart.Figure{
		Name: "critical-path", Title: "The critical path, by cause", Drawing: chart.Bars(bars, nil, timeAxis("simulated time", longest)),
		Caption: "The chain of work that the end of the run waited for. The causes add up to its time.",
	})
	span, differs := spanOf(r, seconds)
	if differs {
		figures[0].Caption += " They have the same shares as in " + span.Whole + "."
	}
	isTasklet := func(t record.Track) bool { return t.Kind == record.Tasklet }
	if tracks := slices.DeleteFunc(slices.Clone(r.Tracks), isTasklet); len(tracks) > 0 {
		figures = append(figures, mainTimeline(r, tracks, seconds))
	}
	if tracks := slices.DeleteFunc(slices.Clone(r.Tracks), func(t record.Track) bool { return !isTasklet(t) || len(t.Slices) == 0 }); len(tracks) > 0 {
		const readableSlices = 80
		end := int64(0)
		for _, t := range tracks {
			end = max(end, t.Slices[len(t.Slices)-1].End)
		}
		figures = append(figures, timeline("tasklets", "Timeline of the tasklets", tracks, tracks[0].Slices[0].Start, end, readableSlices))
	}
	if len(r.Busiest) > 0 {
		title := "The busiest links and resources over time"
		if differs {
			title += ", in " + span.Whole
		}
		figures = append(figures, chart.Figure{
			Name: "busiest-links", Title: title, Drawing: chart.Loads(r.Busiest, r.Step, r.Length, picosecondAxis(r.Length)),
			Caption: "At most four of each class, with their load over the whole run on the right. Under the flow model, MPI messages that fit one packet load no link.",
		})
	}
	for _, m := range r.Maps {
		if differs {
			m.Caption += " The loads are those of " + span.Whole + "."
		}
		figures = append(figures, chart.Figure{Name: m.Name, Title: m.Title, Caption: m.Caption, Drawing: chart.Map(m)})
	}
	return figures
}

// spanOf says what was recorded, and whether the reported time is another.
func spanOf(r *record.Recording, seconds float64) (span record.Span, differs bool) {
	const rounding = 1e-3
	length := sim.Time(r.Length).Seconds()
	span = cmp.Or(r.Span, record.Span{Whole: "all that was simulated", Reported: "what the workload timed"})
	return span, r.Length > 0 && math.Abs(length-seconds) > rounding*length
}

const rowsAreFlows = "A row is one flow, from its start to its end, in the order of their ends."

// mainTimeline says what it draws, and how its rows were chosen.
func mainTimeline(r *record.Recording, tracks []record.Track, seconds float64) chart.Figure {
	title, end, caption := "Timeline", r.Length, []string{}
	if span, differs := spanOf(r, seconds); differs {
		reported := record.Track{Kind: chart.Reported, Slices: []record.Slice{{End: int64(sim.Seconds(seconds)), Kind: chart.Reported}}}
		title, tracks, end = title+" of "+span.Whole, slices.Insert(tracks, 0, reported), max(end, reported.Slices[0].End)
		caption = append(caption, fmt.Sprintf("It lasts %s. The reported time, %s, is %s.", Quantity("time_s", sim.Time(r.Length).Seconds()), Quantity("time_s", seconds), span.Reported))
	}
	if r.Flows > 0 {
		caption = append(caption, rowsAreFlows)
		if shown := len(slices.DeleteFunc(slices.Clone(tracks), func(t record.Track) bool { return t.Kind != record.Flow })); shown < r.Flows {
			caption = append(caption, fmt.Sprintf("These are %d of %s.", shown, Count(r.Flows, "flow")))
		}
	}
	if r.Missed != nil {
		caption = append(caption, "Too much happened to record every rank, and these matter too: "+ranges.Format(r.Missed)+".")
	}
	figure := timeline("timeline", title, tracks, 0, end, 0)
	figure.Caption = strings.TrimSpace(strings.Join(append(caption, figure.Caption), " "))
	return figure
}

func trackLabel(t record.Track) string {
	const mostRoles = 2
	if t.Kind == chart.Reported {
		return t.Kind
	} else if t.Roles == nil {
		return t.Label()
	}
	return strings.Join(t.Roles[:min(len(t.Roles), mostRoles)], ", ") + ": " + t.Label()
}

// timeline ends early where a track was cut, or has had the most slices wanted.
func timeline(name, title string, tracks []record.Track, from, to int64, mostSlices int) chart.Figure {
	const mostTracks = 64
	figure, labels, end := chart.Figure{Name: name, Title: title}, []string{}, to
	if len(tracks) > mostTracks {
		tracks, figure.Caption = tracks[:mostTracks], fmt.Sprintf("The first %d of %d tracks.", mostTracks, len(tracks))
	}
	for _, t := range tracks {
		if labels = append(labels, trackLabel(t)); mostSlices > 0 && len(t.Slices) > mostSlices {
			end = min(end, t.Slices[mostSlices-1].End)
		} else if t.Cut && len(t.Slices) > 0 {
			end = min(end, t.Slices[len(t.Slices)-1].End)
		}
	}
	for i, t := range tracks {
		if t.Late {
			labels[i] += " *"
		}
	}
	if slices.ContainsFunc(tracks, func(t record.Track) bool { return t.Late }) {
		figure.Title += " (* from its first use of a file)"
	}
	if end < to {
		figure.Title += fmt.Sprintf(", only up to %v", sim.Time(end))
	}
	figure.Drawing = chart.Timeline(tracks, labels, from, end, picosecondAxis(end))
	return figure
}
