package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"runtime"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"hpcsim/internal/study/memory"
	"hpcsim/internal/teach/lab"
	"hpcsim/internal/teach/lesson"
	"hpcsim/internal/teach/sandbox"
	"hpcsim/sim"
)

const labAddress = "127.0.0.1:8610"

type labOptions struct {
	program
	lab.Options
	address, lessons, maxMemory, timeout string
}

func labCommand(p program) *cobra.Command {
	o := labOptions{program: p}
	command := &cobra.Command{
		Use:   "lab",
		Short: "Serve the lessons and scenarios as a page, for yourself or a class",
		Example: `  hpcsim lab
  hpcsim lab --addr :8610 --lessons my-lessons`,
		Args: cobra.NoArgs,
		RunE: o.run,
	}
	flags := command.Flags()
	flags.StringVar(&o.address, "addr", labAddress, "listen on `HOST:PORT`; without a host, on every network")
	flags.StringSliceVar(&o.Hosts, "allow-host", nil, "also answer to this host `NAME`")
	flags.StringVar(&o.lessons, "lessons", "", "add the lessons in `DIR`")
	countVar(flags, &o.Workers, "workers", 0, "most runs at once (default: two for each core, as far as memory allows)")
	countVar(flags, &o.Queue, "queue", 100, "most runs that may wait")
	countVar(flags, &o.Limits.Ranks, "max-ranks", sandbox.DefaultLimits.Ranks, "most ranks in a run")
	countVar(flags, &o.Limits.Points, "max-points", sandbox.DefaultLimits.Points, "most points in a sweep")
	flags.StringVar(&o.maxMemory, "max-memory", strings.ReplaceAll(sandbox.DefaultLimits.Memory.String(), " ", ""), "most memory for each run, a `SIZE`")
	flags.StringVar(&o.timeout, "timeout", fmt.Sprintf("%gs", sandbox.DefaultLimits.Time.Seconds()), "most wall `TIME` for each run or sweep")
	return command
}

// labRunCommand is what the lab starts for each run.
func labRunCommand(p program) *cobra.Command {
	return &cobra.Command{Use: sandbox.Command, Hidden: true, RunE: func(command *cobra.Command, _ []string) error {
		if !p.ownsProcess {
			return errNeedsMain
		}
		sandbox.Serve(command.InOrStdin(), command.OutOrStdout(), p.kinds)
		return nil
	}}
}

var errNeedsMain = errors.New("the lab starts the program again for each run, so that must call hpcsim.Main and not hpcsim.Execute")

func (o *labOptions) run(command *cobra.Command, _ []string) (err error) {
	if err := o.readLimits(command.Flags().Changed("workers")); err != nil {
		return err
	} else if err = o.loadLessons(command.Context(), command.ErrOrStderr()); err != nil {
		return err
	} else if !o.ownsProcess {
		return errNeedsMain
	}
	listener, err := net.Listen("tcp", o.address)
	if err != nil && !command.Flags().Changed("addr") {
		listener, err = net.Listen("tcp", "127.0.0.1:0")
	}
	if err != nil {
		return badArgument("--addr "+o.address, "the lab cannot listen there: "+err.Error(), "give a free port, as in --addr "+labAddress+", or --addr :8610 to share it with a class")
	}
	o.announce(command.OutOrStdout(), listener.Addr().(*net.TCPAddr))
	o.Kinds = o.kinds
	return failed(lab.Serve(command.Context(), listener, o.Options))
}

// loadLessons checks an instructor's lessons, and all against the limits, so that no student meets their faults.
func (o *labOptions) loadLessons(ctx context.Context, stderr io.Writer) (err error) {
	if o.Lessons, err = lesson.Load(o.lessons); err != nil {
		return err
	}
	for _, l := range o.Lessons {
		if isInstructors := l.Source == ""; isInstructors {
			if err := l.CheckControls(ctx, o.kinds); err != nil {
				return err
			}
		}
		if plan, refusal := o.Limits.Admit(sandbox.Request{Scenario: l.Scenario}, o.kinds); plan == nil {
			fmt.Fprintf(stderr, "note: the lesson %s cannot run: %s; raise --max-points, --max-ranks or --max-memory\n", l.Name, refusal.Problems[0].Message)
		}
	}
	return nil
}

func (o *labOptions) readLimits(workersGiven bool) (err error) {
	const leastMemory = 64 * sim.MiB
	if o.Limits.Memory, err = sim.ParseBytes(o.maxMemory); err != nil || o.Limits.Memory < leastMemory {
		return badArgument("--max-memory "+o.maxMemory, fmt.Sprintf("this is not a size of %v or more", leastMemory), "give it with its unit, as in --max-memory 1GiB")
	} else if o.Limits.Time, err = parseTimeout(o.timeout); err != nil {
		return err
	}
	// More than one a core, so that a few long runs do not hold up all the short ones.
	if free := memory.Available(); !workersGiven {
		if o.Workers = 2 * runtime.GOMAXPROCS(0); free > 0 {
			o.Workers = max(min(o.Workers, int(free/o.Limits.Memory)), 1)
		}
	}
	for _, count := range []struct {
		flag         string
		value, least int
	}{{"--workers", o.Workers, 1}, {"--queue", o.Queue, 0}, {"--max-ranks", o.Limits.Ranks, 1}, {"--max-points", o.Limits.Points, 1}} {
		if count.value < count.least {
			return badArgument(fmt.Sprint(count.flag, " ", count.value), fmt.Sprintf("this must be at least %d", count.least), "leave it out for the default")
		}
	}
	return nil
}

// announce prints where the lab is, and adds the names that it is then expected under.
func (o *labOptions) announce(w io.Writer, at *net.TCPAddr) {
	link := func(host string) string { return "http://" + net.JoinHostPort(host, strconv.Itoa(at.Port)) + "/" }
	if host, _, _ := net.SplitHostPort(o.address); host != "" {
		o.Hosts = append(o.Hosts, host)
	}
	if name, err := os.Hostname(); err == nil && !at.IP.IsLoopback() {
		short, _, _ := strings.Cut(name, ".")
		o.Hosts = append(o.Hosts, name, short, short+".local")
	}
	if !at.IP.IsUnspecified() {
		fmt.Fprintln(w, "The lab is at", link(at.IP.String()))
	} else {
		fmt.Fprintln(w, "The lab is at", link("127.0.0.1"))
		addresses, _ := net.InterfaceAddrs()
		for _, address := range addresses {
			if network, ok := address.(*net.IPNet); ok && network.IP.IsGlobalUnicast() && network.IP.To4() != nil {
				fmt.Fprintln(w, "Others reach it at", link(network.IP.String()))
			}
		}
	}
	if at.IP.IsLoopback() {
		fmt.Fprintln(w, "Only this computer can reach it; --addr :8610 shares it with a class.")
	}
	fmt.Fprintln(w, "Ctrl-C stops it.")
}
