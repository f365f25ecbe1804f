package study

import (
	"hpcsim/internal/base/private"
	"hpcsim/internal/scenario"
	"hpcsim/workloads"
)

// The parts of a machine that are checked apart.
const (
	singleMessages = "messages"
	traffic        = "traffic"
	collectives    = "collectives"
	fileSystem     = "storage"
	gpus           = "gpus"
)

const dpusInNodes = "no machine with DPUs in its nodes was ever measured"

// validationLine says how well the parts of the machine that a run used have been checked, and nothing of the others.
func validationLine(point *scenario.Point, result *workloads.Result, usedStorage bool) string {
	caveat, parts := networkPartsOf(point, result)
	if usedStorage {
		parts = append(parts, fileSystem)
	}
	var caveats []string
	if caveat != "" {
		caveats = append(caveats, caveat)
	} else if parts == nil {
		caveats = append(caveats, "this run used neither the network nor the storage, and nothing else of the machine was checked")
	}
	if point.HasOtherJobs {
		caveats = append(caveats, "the effect of other jobs was never checked")
	}
	return private.Of(point.Platform).ValidationOf(caveats, parts...)
}

// networkPartsOf returns what a workload's time rests on besides storage, with a caveat if no measured run is like it.
func networkPartsOf(point *scenario.Point, result *workloads.Result) (caveat string, parts []string) {
	kind := point.Kind.Name
	if point.UsesGPUs && (kind == "collective" || kind == "sendrecv") {
		return "", []string{gpus}
	}
	switch kind {
	case "llm-training":
		return "no step of training was ever checked against a real one", []string{gpus}
	case "aggregation": // which was measured whole, with its messages
		return "", nil
	case "pingpong", "stream":
		return "", []string{singleMessages}
	case "flows", "halo", "sendrecv":
		return "", []string{traffic}
	case "collective":
		return "", []string{collectives}
	case "skeleton":
		if result.Metrics["halo_s"] > 0 {
			parts = append(parts, traffic)
		}
		if result.Metrics["collective_s"] > 0 {
			parts = append(parts, collectives)
		}
		return "", parts
	case "pim-search":
		return dpusInNodes, nil
	case "program":
		if result.Metrics["dpus"] > 0 {
			return dpusInNodes, []string{singleMessages, collectives}
		}
	}
	return "the workload " + kind + " was never checked as a whole", []string{singleMessages, collectives}
}

// Repeats reports whether a run takes the same time whenever it is made. One whose computing is measured does not.
func Repeats(result *workloads.Result) bool {
	computing, _ := workloads.Detail[string](result, "compute")
	return computing != "measured"
}
