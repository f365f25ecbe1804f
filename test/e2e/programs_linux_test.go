package e2e

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/internal/input/sdk"
)

// A terminal runs shell commands in one folder.
type terminal struct {
	*testing.T
	folder string
}

func (s terminal) command(line string) *exec.Cmd {
	command := exec.CommandContext(s.Context(), "sh", "-ec", "PATH=$PWD/sdk/bin:$PATH\n"+line)
	command.Dir = s.folder
	return command
}

func (s terminal) expect(line string, status int, want string) {
	s.Helper()
	command := s.command(line)
	output, _ := command.CombinedOutput()
	assert.Equal(s, status, command.ProcessState.ExitCode(), "%s: %s", line, output)
	assert.Regexp(s, want, string(output), line)
}

func (s terminal) write(name, text string) {
	require.NoError(s, os.WriteFile(filepath.Join(s.folder, name), []byte(text), 0o600))
}

func TestTheGuideToProgramsFromAnEmptyFolder(t *testing.T) {
	t.Parallel()
	if err := sdk.Available(); err != nil {
		t.Skip(err)
	}
	page, err := os.ReadFile(repository + "docs/guide/programs.md")
	require.NoError(t, err)
	block := func(language string) string {
		return regexp.MustCompile("(?s)```" + language + "\n(.*?)```").FindStringSubmatch(string(page))[1]
	}
	s := terminal{t, t.TempDir()}
	s.write("ring.c", block("c"))
	s.write("ring.toml", block("text"))
	s.expect(block("console"), 0, `(?s)256 ranks: \d+\.\d ms\n.*256 ranks on 256 nodes.*vary from run to run`)
	s.expect("HPCSIM_KEYS='machine.preset=mira workload.compute=none' mpirun -np 4 -ppn 2 ./ring", 0, "(?s)4 ranks: .*4 ranks on 2 nodes of 32; mira")
	s.expect("hpcsim exec -n 40 machine.kind=torus machine.dims=4x4 -- ./ring", 0, "40 ranks on 10 nodes")
	s.expect("./ring", 1, "built for the simulator")
	s.expect("hpcsim exec -n 2 -- false", 1, "rank 0 .*exited with status 1")
	s.expect("hpcsim run ring.toml job.nodes=4 --out results && cat $(find results -name stdout.txt)", 0, `(?s)^running: /\S+/ring\n.*(4 ranks: .*){4}`)
	s.expect("hpcsim explain ring.toml job.nodes=4 machine.preset=theta job.mapping=block", 0, "bandwidth")
	s.expect("hpcsim run ring.toml job.nodes=4 workload.compute=measured --out measured && hpcsim report measured --run 1", 0, "runs/1")
	s.expect("hpcsim explain ring.toml job.nodes=4 workload.compute=measured --run 1 --upgrades", 0, "may be noise")

	s.write("touch.toml", fmt.Sprintf("machine.preset = 'cluster'\njob.nodes = 1\nworkload = {kind = 'program', command = ['touch', '%s/started']}", s.folder))
	s.expect("hpcsim check touch.toml && test ! -e started && hpcsim run touch.toml && test -e started", 0, "never called MPI_Init")

	cases, err := filepath.Abs(repository + "workloads/program/testdata/cases.c")
	require.NoError(t, err)
	s.expect("mpicc -o cases '"+cases+"'", 0, "^$")
	s.expect("hpcsim exec -n 4 --timeout 0.3s -- ./cases loop", 1, "300ms")
	s.expect("hpcsim exec -n 40 --max-memory 300MB -- ./cases hoard", 1, "memory")
	for _, way := range []string{"one", "per-rank"} {
		s.expectNoSurvivor("exec hpcsim exec -n 4 workload.processes=" + way + " -- ./cases loop")
	}
}

// expectNoSurvivor kills hpcsim once its program has printed its process's number.
func (s terminal) expectNoSurvivor(line string) {
	command := s.command(line)
	output, err := command.StdoutPipe()
	require.NoError(s, err)
	require.NoError(s, command.Start())
	process, err := bufio.NewReader(output).ReadString('\n')
	require.NoError(s, err)
	require.NoError(s, command.Process.Kill())
	_ = command.Wait()
	assert.Eventually(s, func() bool {
		status, err := os.ReadFile("/proc/" + strings.TrimSpace(process) + "/status")
		return err != nil || strings.Contains(string(status), "zombie")
	}, time.Minute, 10*time.Millisecond)
}

func TestTheLabRunsNoProgram(t *testing.T) {
	t.Parallel()
	mark := filepath.Join(t.TempDir(), "started")
	event := startLab(t).run(fmt.Sprintf("machine.preset = 'cluster'\njob.nodes = 1\nworkload = {kind = 'program', command = ['touch', '%s']}", mark))
	assert.Contains(t, fmt.Sprint(event.Problems), "would run a program")
	assert.NoFileExists(t, mark)
}
