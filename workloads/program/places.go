package program

import (
	"cmp"
	"debug/dwarf"
	"debug/elf"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"hpcsim/sim"
)

// placeOf reads a rank's callers, and returns the source line of the innermost that has one, or "".
func (r *run) placeOf(in *reader) string {
	for in.more() {
		file, returnAddress := cmp.Or(string(in.block()), r.binary.path), uint64(in.int())
		if line := sourceLine(file, returnAddress-1); line != "" {
			return line
		}
	}
	return ""
}

func sourceLine(path string, address uint64) string {
	file, err := elf.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	data, err := file.DWARF()
	if err != nil {
		return ""
	}
	unit, err := data.Reader().SeekPC(address)
	if err != nil {
		return ""
	}
	// The reader's own SeekPC needs the sequences in order, which they are not in optimised code.
	lines, err := data.LineReader(unit)
	var entry, next dwarf.LineEntry
	for own := ""; err == nil && lines != nil && lines.Next(&next) == nil; entry = next {
		if entry.File == nil || entry.EndSequence {
			own = ""
			continue
		}
		line, inHeader := fmt.Sprintf("%s:%d", entry.File.Name, entry.Line), strings.HasPrefix(entry.File.Name, "/usr/include/")
		if !inHeader {
			own = line
		} else if own != "" {
			line += ", inlined near " + own
		}
		if entry.Address <= address && address < next.Address {
			return line
		}
	}
	return ""
}

// place asks a rank that waits where it is.
func (p *proxy) place() string {
	p.host.question(p.c.Rank(), "where")
	if in, err := p.answer(); err == nil {
		return p.placeOf(in)
	}
	return ""
}

func (p *proxy) whereabouts() string {
	if place := p.place(); place != "" {
		return "\n  --> " + place
	}
	return ""
}

var rankInError = regexp.MustCompile(`\branks? \(?(\d+)`)

// explained adds what only the program can say to an error of the simulation.
func (r *run) explained(err error) error {
	switch {
	case errors.As(err, new(*sim.DeadlockError)):
		return fmt.Errorf("%w%s\n  nothing has happened since virtual time %v%s", err, r.earlyExits(), r.latest(), r.placesOfRanksIn(err))
	case strings.Contains(err.Error(), "ranks disagree") && r.finished < len(r.proxies):
		return fmt.Errorf("%w%s", err, r.placesOfRanksIn(err))
	}
	return err
}

// stopped says how far the program had come when a limit ended it.
func (r *run) stopped(cause error) error {
	return fmt.Errorf("%w\n  the program had reached virtual time %v", cause, r.latest())
}

func (r *run) latest() sim.Time {
	latest := r.world.Network().Engine().Now()
	for i := range r.proxies {
		if c := r.proxies[i].c; c != nil {
			latest = max(latest, c.Now())
		}
	}
	return latest
}

// earlyExits is for a deadlock, in which no rank can have left MPI_Finalize.
func (r *run) earlyExits() string {
	var exited []int
	for i := range r.proxies {
		if r.proxies[i].hasExited {
			exited = append(exited, i)
		}
	}
	switch len(exited) {
	case 0:
		return ""
	case 1:
		return fmt.Sprintf("\n  rank %d has exited without calling MPI_Finalize", exited[0])
	}
	return fmt.Sprintf("\n  rank %d and %d more have exited without calling MPI_Finalize", exited[0], len(exited)-1)
}

// placesOfRanksIn gives the lines at which the ranks wait that an error names.
func (r *run) placesOfRanksIn(err error) string {
	var ranks []int
	for _, match := range rankInError.FindAllStringSubmatch(err.Error(), -1) {
		if rank, _ := strconv.Atoi(match[1]); rank < len(r.proxies) && r.proxies[rank].comms != nil && !r.proxies[rank].hasExited && !slices.Contains(ranks, rank) {
			ranks = append(ranks, rank)
		}
	}
	var text strings.Builder
	const mostRepeating = 8 // with more ranks than this, a line is given for only its first
	told := map[string]bool{}
	slices.Sort(ranks)
	for _, rank := range ranks {
		if place := r.proxies[rank].place(); place != "" && (!told[place] || len(ranks) <= mostRepeating) {
			fmt.Fprintf(&text, "\n  --> %s: rank %d waits here", place, rank)
			told[place] = true
		}
	}
	if text.Len() == 0 {
		return "\n   = help: build the program with -g to see the lines at which the ranks wait"
	}
	return text.String()
}
