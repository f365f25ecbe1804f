// Package hpcsim is the command line of the simulator, for programs that add
// their own workloads or placement strategies to it.
package hpcsim

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"hpcsim/internal/cli"
	"hpcsim/internal/cli/supervisor"
	"hpcsim/internal/teach/sandbox"
	"hpcsim/workloads"
	"hpcsim/workloads/aggregation"
)

// Extensions are what a program adds to the built-in choices.
type Extensions struct {
	Workloads  []workloads.Kind
	Strategies []aggregation.Strategy
}

// Main runs the command line of the process, and exits. Under `ulimit -v` or `ulimit -d` it starts
// the program again as a child, so whatever main does before it is done twice.
func Main(extensions Extensions) {
	ctx, interrupt := context.WithCancelCause(context.Background())
	if len(os.Args) > 1 && os.Args[1] != sandbox.Command { // which the lab supervises
		supervisor.Enter(func() { interrupt(errors.New("interrupted")) })
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // so that a second Ctrl-C ends the process at once
	os.Exit(extensions.execute(ctx, os.Args[1:], os.Stdout, os.Stderr, true))
}

// Execute runs a command line, without the program's name. It returns the exit
// status: 0, 1 if a run failed, or 2 for bad input. Unlike Main it leaves the garbage
// collector alone, so large runs are slower.
func Execute(ctx context.Context, args []string, stdout, stderr io.Writer, extensions Extensions) int {
	return extensions.execute(ctx, args, stdout, stderr, false)
}

func (e Extensions) execute(ctx context.Context, args []string, stdout, stderr io.Writer, ownsProcess bool) int {
	const badInput = 2
	if err := e.check(); err != nil {
		fmt.Fprintln(stderr, "error:", err)
		return badInput
	}
	return cli.Execute(ctx, args, stdout, stderr, e.kinds(), source, ownsProcess)
}
