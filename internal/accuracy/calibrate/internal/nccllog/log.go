// Package nccllog reads what the programs of nccl-tests print.
package nccllog

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Run is one start of a program.
type Run struct {
	// Line is the index of its table's header.
	Line int
	// Program is "" in versions that do not print it.
	Program string
	// PerThread is how many GPUs one thread drives.
	PerThread int
	Devices   []Device
	// Algorithm and Protocol are what NCCL says that its environment asked for, in lower case.
	Algorithm, Protocol string
	// Unusable says why the times are not those of right calls that follow each other, if they are not.
	Unusable string
	Ended    bool
	Rows     []Row
	// Broken are the indices of lines that begin a row which is not whole.
	Broken []int

	columns []string
}

// A Device is the GPU of one rank.
type Device struct {
	Rank, Group int
	// Place tells the GPUs of a host apart.
	Host, Place, Name string
}

var (
	header     = regexp.MustCompile(`#?\s*\b((?:size\s+count|bytes\s+N)\s+type\s.*\bbusbw\b.*)`)
	starting   = regexp.MustCompile(`#\s*Collective test starting:\s*(\S+)`)
	parameters = regexp.MustCompile(`\bnThread\s+\d+\s+nGpus\s+(\d{1,6})\s`)
	aggregated = regexp.MustCompile(`agg iters:\s*(\d+)`)
	device     = regexp.MustCompile(`#\s*Rank\s+(\d{1,8})\s+(?:Group\s+(\d{1,8})\s+)?(?:Pid\s+\d+\s+)?on\s+(\S+)\s+device\s+(\d+)\s+(\[[^\]]*\])\s*(.*)`)
	verdict    = regexp.MustCompile(`Out of bounds values\s*:\s*(\d+)`)
	forced     = regexp.MustCompile(`NCCL_(ALGO|PROTO) set by environment to (\S+)`)
	// debugMark follows the name of the host in a line of NCCL_DEBUG.
	debugMark = regexp.MustCompile(`:\d+:\d+ \[-?\d+\] (\S+ )*?NCCL (INFO|WARN|TRACE)|NCCL version \d`)
	// mpirun tags each piece that it passes on, and so also the middle of a row.
	outputTag = regexp.MustCompile(`\[\d+,\d+\]<std(out|err)>:`)
)

// IsHeader reports whether a line names the columns of a table of nccl-tests.
func IsHeader(line string) bool { return strings.Contains(line, "busbw") && header.MatchString(line) }

type parser struct {
	runs []*Run
	*Run
	// partial is the row that has begun and is not yet whole.
	partial partialRow
	// hasParameters says that the present run has printed them.
	hasParameters bool
	hosts         map[string]bool
}

// Parse returns the runs that came as far as their table.
func Parse(lines []string) []*Run {
	const longestLine = 4096
	p := &parser{hosts: map[string]bool{}}
	p.begin()
	for i, line := range lines {
		if line = line[:min(len(line), longestLine)]; strings.Contains(line, "<std") {
			line = outputTag.ReplaceAllString(line, "")
		}
		if strings.Contains(line, "NCCL ") {
			line = p.withoutDebugging(line)
		}
		if strings.TrimSpace(line) != "" && !p.readHeading(i, line) && p.columns != nil && !p.Ended {
			p.readCells(i, line)
		}
	}
	p.dropPartial()
	return slices.DeleteFunc(p.runs, func(r *Run) bool { return r.columns == nil })
}

func (p *parser) begin() {
	p.dropPartial()
	p.Run, p.hasParameters = &Run{PerThread: 1}, false
	p.runs = append(p.runs, p.Run)
}

// withoutDebugging returns what stands before a line of NCCL_DEBUG, which may have cut into another.
func (p *parser) withoutDebugging(line string) string {
	if set := forced.FindStringSubmatch(line); set != nil {
		if p.Ended {
			p.begin()
		}
		if set[1] == "ALGO" {
			p.Algorithm = strings.ToLower(set[2])
		} else {
			p.Protocol = strings.ToLower(set[2])
		}
	}
	mark := debugMark.FindStringIndex(line)
	if mark == nil {
		return line
	} else if line[mark[0]] != ':' {
		return line[:mark[0]]
	}
	// The host's name follows the last cell without a space, and may itself begin with a digit.
	word := strings.LastIndexAny(line[:mark[0]], " \t") + 1
	for start := word; start < mark[0]; start++ {
		if p.hosts[line[start:mark[0]]] {
			return line[:start]
		}
	}
	return line[:word+len(leadingCell.FindString(line[word:mark[0]]))]
}

var leadingCell = regexp.MustCompile(`^(N/A|-?[\d.]+(e[-+]\d\d)?)`)

// readHeading reports whether a line is one of those around the rows.
func (p *parser) readHeading(index int, line string) bool {
	if !strings.Contains(line, "#") && !strings.Contains(line, "Out of bounds") && !strings.Contains(line, "nThread") && !strings.Contains(line, "busbw") {
		return false
	}
	if found := device.FindStringSubmatch(line); found != nil {
		d := Device{Rank: whole(found[1]), Group: whole(found[2]), Host: found[3], Place: found[4] + found[5], Name: strings.TrimSpace(found[6])}
		if p.columns != nil || d.Rank == 0 && len(p.Devices) > 0 {
			p.begin()
		}
		p.Devices, p.hosts[d.Host] = append(p.Devices, d), true
	} else if found := starting.FindStringSubmatch(line); found != nil {
		if p.columns != nil || p.hasParameters || p.Program != "" {
			p.begin()
		}
		p.Program = found[1]
	} else if found := parameters.FindStringSubmatch(line); found != nil {
		if p.columns != nil || p.hasParameters {
			p.begin()
		}
		p.PerThread, p.hasParameters = whole(found[1]), true
		if group := aggregated.FindStringSubmatch(line); group != nil && whole(group[1]) > 1 {
			p.Unusable = "-m made it group its calls"
		}
	} else if found := header.FindStringSubmatch(line); found != nil {
		if p.columns != nil {
			p.begin()
		}
		if p.Line, p.columns = index, strings.Fields(found[1]); slices.Contains(p.columns, "cputime") {
			p.Unusable = "-C made it print the time of the CPU"
		}
	} else if found := verdict.FindStringSubmatch(line); found != nil {
		if p.Ended = true; found[1] != "0" {
			p.Unusable = failedCheck
		}
	} else if strings.Contains(line, "Blocking Enabled") {
		p.Unusable = cmp.Or(p.Unusable, "-z made it wait for each call")
	} else {
		return !rowStart.MatchString(line)
	}
	return true
}

const failedCheck = "it failed its check"

func whole(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}
