package study

import (
	"slices"

	"hpcsim/internal/base/private"
	"hpcsim/machine/platform"
	"hpcsim/workloads"
)

// watchStorage returns a platform to run on, and a function that puts what its storage left out first among the notes
// of the result. That holds also for a workload which never asks its network. The function reports whether the run read or wrote a file.
func watchStorage(p *platform.Platform) (*platform.Platform, func(*workloads.Result) (used bool)) {
	if p.Storage == nil {
		return p, func(*workloads.Result) bool { return false }
	}
	watched := *p
	config, omitted, used := private.Of(p.Storage).Watched()
	watched.Storage = config
	return &watched, func(result *workloads.Result) bool {
		note, free := omitted()
		if note == "" {
			return used()
		}
		result.Notes = append([]string{note}, slices.DeleteFunc(slices.Clone(result.Notes), func(other string) bool { return other == note })...)
		if free {
			workloads.SetDetail(result, "warning", "files were read or written at no cost, because the machine has no storage")
		}
		return true
	}
}
