package analysis

import (
	"slices"
	"strings"

	"hpcsim/workloads"
)

const modelKey = "model.network"

// modelDetail is missing from a run without a network, and from one that an earlier release made.
const modelDetail = "network_model"

func modelOf(r *workloads.Result) string {
	model, _ := workloads.Detail[string](r, modelDetail)
	return model
}

// machine returns a line about the machine, if all the runs had the same one, and about their network models.
func (s *Study) machine() []string {
	var parts []string
	if machines := s.distinct(func(o Outcome) []string { return []string{o.Machine} }); len(machines) == 1 {
		parts = machines
	}
	switch models := s.distinct(func(o Outcome) []string { return []string{modelOf(o.Result)} }); {
	case len(models) == 1:
		parts = append(parts, "network model: "+models[0])
	case len(models) > 1:
		parts = append(parts, "network models, by run: "+strings.Join(models, ", "))
	case parts == nil:
		return nil
	}
	return []string{strings.Join(parts, "; ")}
}

// modelColumns has one if the runs differ in their model, and no swept key shows that.
func modelColumns(runs []workloads.Run) []workloads.Column {
	differs := func(run workloads.Run) bool { return modelOf(run.Result) != modelOf(runs[0].Result) }
	if runs[0].Param(modelKey) != "" || !slices.ContainsFunc(runs, differs) {
		return nil
	}
	return []workloads.Column{{Header: "model", Name: modelDetail}}
}
