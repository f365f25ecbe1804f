package analysis

import (
	"fmt"
	"slices"

	"hpcsim/internal/chart"
	"hpcsim/internal/record"
	"hpcsim/sim"
)

// recording returns that of a study of one run, or nil.
func (s *Study) recording() *record.Recording {
	if len(s.Outcomes) > 1 {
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
func runFigures(r *record.Recording) (figures []chart.Figure) {
	var bars []chart.Bar
	longest := 0.0
	for _, part := range r.Parts() {
		bars, longest = append(bars, chart.Bar{Label: part.Name, Parts: []float64{part.Seconds}, Note: Quantity("time_s", part.Seconds)}), max(longest, part.Seconds)
	}
	figures = append(figures, chart.Figure{
		Name: "critical-path", Title: "The critical path, by cause", Drawing: chart.Bars(bars, nil, timeAxis("simulated time", longest)),
		Caption: "The chain of work that the end of the run waited for. The causes add up to its time.",
	})
	isTasklet := func(t record.Track) bool { return t.Kind == record.Tasklet }
	if tracks := slices.DeleteFunc(slices.Clone(r.Tracks), isTasklet); len(tracks) > 0 {
		figures = append(figures, timeline("timeline", "Timeline", tracks, 0, r.Length, 0))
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
		figures = append(figures, chart.Figure{
			Name: "busiest-links", Title: "The busiest links and resources over time", Drawing: chart.Loads(r.Busiest, r.Step, r.Length, picosecondAxis(r.Length)),
			Caption: "At most four of each class, with their load over the whole run on the right. Under the flow model, MPI messages that fit one packet load no link.",
		})
	}
	for _, m := range r.Maps {
		figures = append(figures, chart.Figure{Name: m.Name, Title: m.Title, Caption: m.Caption, Drawing: chart.Map(m)})
	}
	return figures
}

// timeline ends early where a track was cut, or has had the most slices wanted.
func timeline(name, title string, tracks []record.Track, from, to int64, mostSlices int) chart.Figure {
	const mostTracks = 64
	figure, labels, end := chart.Figure{Name: name, Title: title}, []string{}, to
	if len(tracks) > mostTracks {
		tracks, figure.Caption = tracks[:mostTracks], fmt.Sprintf("The first %d of %d tracks.", mostTracks, len(tracks))
	}
	for _, t := range tracks {
		if labels = append(labels, t.Label()); mostSlices > 0 && len(t.Slices) > mostSlices {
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
