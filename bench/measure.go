//go:build unix

package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"syscall"
	"time"
)

// measureCommand makes this program a wrapper that measures another. SimGrid's launcher
// is a script, and the wrapper keeps its time out of the figure.
const measureCommand = "measure"

// A cost is that of a whole process.
type cost struct {
	CPU, Wall time.Duration
	PeakBytes int64
	// Stopped means that the process reached its limit of CPU time.
	Stopped bool
}

func (c cost) String() string {
	text := fmt.Sprintf("%.3g s, %.0f MB", c.CPU.Seconds(), float64(c.PeakBytes)/1e6)
	if c.Stopped {
		return "over " + text
	}
	return text
}

// measureChild takes a file for the cost, a limit in CPU seconds or 0, and a command.
func measureChild(args []string) (status int) {
	seconds, _ := strconv.ParseUint(args[1], 10, 32)
	var err error
	if seconds > 0 {
		err = syscall.Setrlimit(syscall.RLIMIT_CPU, &syscall.Rlimit{Cur: seconds, Max: seconds})
	}
	child := exec.Command(args[2], args[3:]...)
	child.Stdout, child.Stderr = os.Stdout, os.Stderr
	began := time.Now()
	if err = cmp.Or(err, child.Run()); child.ProcessState != nil {
		state := child.ProcessState
		c := cost{CPU: state.UserTime() + state.SystemTime(), Wall: time.Since(began), PeakBytes: int64(state.SysUsage().(*syscall.Rusage).Maxrss)}
		if runtime.GOOS != "darwin" {
			c.PeakBytes *= 1024
		}
		if c.Stopped = err != nil && seconds > 0 && c.CPU.Seconds() > 0.98*float64(seconds); err == nil || c.Stopped {
			encoded, _ := json.Marshal(c)
			err = os.WriteFile(args[0], encoded, 0o666)
		}
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return 0
}

// measure runs a command that starts a wrapper, and returns the median cost with the output.
func (b *bench) measure(cpuLimit int, commandWith func(wrapper []string) []string) (median cost, output []byte, err error) {
	const longRun = 10 * time.Second
	self, err := os.Executable()
	if err != nil {
		return median, nil, err
	}
	file := filepath.Join(b.folder, "cost.json")
	words := commandWith([]string{self, measureCommand, file, strconv.Itoa(cpuLimit)})
	var costs []cost
	for len(costs) == 0 || len(costs) < b.repeats && costs[0].CPU < longRun {
		if output, err = b.output(words...); err != nil {
			return median, nil, err
		}
		encoded, err := os.ReadFile(file)
		if err = errors.Join(err, json.Unmarshal(encoded, &median), os.Remove(file)); err != nil {
			return median, nil, err
		}
		costs = append(costs, median)
	}
	slices.SortFunc(costs, func(a, b cost) int { return cmp.Compare(a.CPU, b.CPU) })
	return costs[len(costs)/2], output, nil
}

// output runs a command in the scratch folder.
func (b *bench) output(words ...string) ([]byte, error) {
	command := exec.Command(words[0], words[1:]...)
	command.Dir = b.folder
	output, err := command.Output()
	if exit := new(exec.ExitError); errors.As(err, &exit) {
		err = fmt.Errorf("%s: %w\n%s", words[0], err, exit.Stderr)
	}
	return output, err
}
