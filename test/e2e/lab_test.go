package e2e

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/internal/teach/lesson"
	"hpcsim/internal/teach/sandbox"
)

// A lab is the address of a server that ends with the test.
type lab struct {
	testing.TB
	url string
}

func startLab(t testing.TB, flags ...string) lab { return startLabIn(t, "", flags...) }

func startLabIn(t testing.TB, folder string, flags ...string) lab {
	server := exec.CommandContext(t.Context(), "hpcsim", append([]string{"lab", "--addr", "127.0.0.1:0"}, flags...)...)
	server.Dir = folder
	output, err := server.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() })
	line, err := bufio.NewReader(output).ReadString('\n')
	require.NoError(t, err)
	return lab{t, regexp.MustCompile(`http://\S+`).FindString(line)}
}

func (l lab) send(ctx context.Context, method, path, body string, headers ...string) *http.Response {
	request, err := http.NewRequestWithContext(ctx, method, l.url+path, strings.NewReader(body))
	require.NoError(l, err)
	request.Header.Set("Content-Type", "application/json")
	for header := range slices.Chunk(headers, 2) {
		if request.Header.Set(header[0], header[1]); header[0] == "Host" {
			request.Host = header[1]
		}
	}
	response, err := http.DefaultClient.Do(request)
	require.NoError(l, err)
	l.Cleanup(func() { response.Body.Close() })
	return response
}

// start returns a function that waits for an event other than those of some states.
func (l lab) start(ctx context.Context, request sandbox.Request) func(skipped ...sandbox.State) sandbox.Event {
	body, _ := json.Marshal(request)
	events := json.NewDecoder(l.send(ctx, http.MethodPost, "api/run", string(body)).Body)
	return func(skipped ...sandbox.State) sandbox.Event {
		for {
			var event sandbox.Event
			if require.NoError(l, events.Decode(&event)); !slices.Contains(skipped, event.State) {
				return event
			}
		}
	}
}

func (l lab) ask(request sandbox.Request) sandbox.Event {
	return l.start(l.Context(), request)(sandbox.Queued, sandbox.Running)
}

func (l lab) run(scenario string, overrides ...string) sandbox.Event {
	return l.ask(sandbox.Request{Scenario: scenario, Overrides: overrides})
}

func (l lab) open(path string) (opened lesson.Lesson) {
	require.NoError(l, json.NewDecoder(l.send(l.Context(), http.MethodGet, "api/"+path, "").Body).Decode(&opened))
	return opened
}

const twoNodes = "[machine]\nkind = 'torus'\ndims = [2]\n[workload]\nkind = 'faulty'\n"

func TestTheLabGivesWhatTheCommandLineGives(t *testing.T) {
	t.Parallel()
	l := startLab(t)
	text := l.open("scenarios/contention").Scenario
	sweep := l.run(text, "seed=3").Result
	assert.Equal(t, execute(t, "run contention seed=3 --csv"), sweep.CSV)
	assert.Equal(t, []string{"pattern = shift", "pattern = bisection", "pattern = permutation", "pattern = incast"}, sweep.Runs)
	downloaded := filepath.Join(t.TempDir(), "downloaded.toml")
	require.NoError(t, os.WriteFile(downloaded, []byte(sweep.Scenario), 0o666))
	assert.Equal(t, sweep.CSV, execute(t, "run --csv "+downloaded))

	one := l.ask(sandbox.Request{Scenario: text, Run: new(1)}).Result
	assert.Equal(t, execute(t, "run contention workload.pattern=bisection --csv"), one.CSV)
	assert.Contains(t, one.Loads.Cells[0].Load, byte(100))
	assert.Equal(t, sandbox.Invalid, l.ask(sandbox.Request{Scenario: text, Run: new(4)}).State)

	problems := l.run(twoNodes+"falt = 1\n", "job.nodes=x").Problems
	require.Len(t, problems, 2)
	assert.ElementsMatch(t, []string{"6", "0job.nodes=x"}, []string{fmt.Sprint(problems[0].Line, problems[0].Override), fmt.Sprint(problems[1].Line, problems[1].Override)})
}

func TestAScenarioFromABrowserReadsNoFiles(t *testing.T) {
	t.Parallel()
	l, path := startLab(t), filepath.Join(t.TempDir(), "secret.toml")
	for _, setting := range []string{
		"workload.kind=flows workload.file=%s", "workload.kind=replay workload.file=%s", "workload.kind=halo machine.preset=%s", "workload.kind=halo job.mapping_file=%s",
		"workload.kind=profile-reduction workload.topology_file=%s", "workload.kind=halo other_job.1.nodes=1 other_job.1.workload.kind=flows other_job.1.workload.file=%s",
	} {
		answer := func() string {
			event := l.run("machine.preset = 'mira'\njob.nodes = 2", strings.Fields(fmt.Sprintf(setting, path))...)
			return fmt.Sprint(event.State, event.Problems)
		}
		without := answer()
		require.NoError(t, os.WriteFile(path, []byte("[machine]\nkind = 'torus'\ndims = [2]\n"), 0o666))
		assert.Regexp(t, `^invalid.*the lab reads no files`, without, setting)
		assert.Equal(t, without, answer(), "it does not tell what exists")
		require.NoError(t, os.Remove(path))
	}
	if runtime.GOOS == "linux" {
		assert.Contains(t, l.run(twoNodes+"fault = 'nosy'").Result.CSV, "too many open files", "even a workload that goes round the keys")
	}
}

func TestNoRunTakesTheLabDown(t *testing.T) {
	t.Parallel()
	l := startLab(t, "--max-ranks", "5000", "--max-memory", "128MiB", "--max-points", "3")
	for overrides, want := range map[string]string{
		"machine.dims=80x80": "too-large.*6,400 ranks, and this lab allows 5,000.*machine.dims=80x80",
		"seed=1..4":          "too-large.*4 runs, and this lab allows 3",
		"workload.kind=flows workload.pattern=all-to-all machine.dims=40x40": "too-large.*an estimated .* allows 128 MiB",
		"workload.fault=greedy": "too-large.*more than the 128 MiB",
		"workload.fault=fatal":  "failed.*where nothing can recover",
	} {
		event := l.run(twoNodes, strings.Fields(overrides)...)
		assert.Regexp(t, want, fmt.Sprint(event.State, event.Problems))
	}
	stopped := l.run(twoNodes, "workload.fault=none,greedy,deadlock")
	assert.Regexp(t, "too-large.*--max-memory", fmt.Sprint(stopped.State, stopped.Problems))
	require.NotNil(t, stopped.Result)
	assert.Equal(t, []int{1, 2}, stopped.Result.Unfinished)
	assert.Contains(t, stopped.Download, `"workload.fault" = ["none", "greedy", "deadlock"]`)
	assert.Contains(t, l.run(twoNodes+"fault = 'deadlock'").Result.CSV, "deadlock")
	assert.Equal(t, sandbox.Done, l.run(twoNodes).State)
	event := startLab(t, "--timeout", "0.2s").run(twoNodes + "fault = 'endless'")
	assert.Regexp(t, "too-large.*longer than the 200 ms.*--timeout", fmt.Sprint(event.State, event.Problems))
}

func TestTheLabsQueueIsBoundedAndCancellingFreesIt(t *testing.T) {
	t.Parallel()
	l := startLab(t, "--workers", "1", "--queue", "2", "--timeout", "1h")
	known := l.run(twoNodes, "seed=9")
	endless := sandbox.Request{Scenario: twoNodes + "fault = 'endless'"}
	first, cancelFirst := context.WithCancel(t.Context())
	second, cancelSecond := context.WithCancel(t.Context())
	running := l.start(first, endless)
	for running().Text == "" {
	}
	assert.Equal(t, "number 1 in the queue", l.start(second, endless)().Text)
	third := l.start(t.Context(), sandbox.Request{Scenario: twoNodes})
	assert.Equal(t, "number 2 in the queue", third().Text)

	assert.Equal(t, http.StatusServiceUnavailable, l.send(t.Context(), http.MethodPost, "api/run", `{}`).StatusCode)
	assert.Equal(t, sandbox.State("busy"), l.run(twoNodes, "seed=2").State)
	assert.Equal(t, known, l.run(twoNodes, "seed=9"), "a known answer needs no worker")
	cancelSecond()
	assert.Equal(t, "number 1 in the queue", third().Text)
	cancelFirst()
	assert.Equal(t, sandbox.Done, third(sandbox.Running).State)
}

func TestTheLabRefusesStrangers(t *testing.T) {
	t.Parallel()
	l := startLab(t, "--allow-host", "Lab.example:8610")
	for _, c := range []struct {
		status       int
		method, path string
		headers      []string
	}{
		{200, "GET", "", []string{"Sec-Fetch-Site", "cross-site", "Sec-Fetch-Mode", "navigate"}},
		{200, "GET", "lab.js", []string{"Host", "localhost:1"}},
		{200, "GET", "api/catalogue", []string{"Host", "lab.example"}},
		{200, "POST", "api/run", []string{"Origin", strings.TrimSuffix(l.url, "/"), "Sec-Fetch-Site", "same-origin"}},
		{403, "GET", "", []string{"Host", "rebound.example"}},
		{403, "GET", "", []string{"Host", "localhost.example"}},
		{403, "GET", "", []string{"Host", "192.0.2.1"}},
		{403, "GET", "api/catalogue", []string{"Sec-Fetch-Site", "cross-site", "Sec-Fetch-Mode", "navigate"}},
		{403, "POST", "api/run", []string{"Sec-Fetch-Site", "same-site"}},
		{403, "POST", "api/run", []string{"Origin", "http://127.0.0.1:1"}},
		{403, "POST", "api/run", []string{"Origin", "null"}},
		{415, "POST", "api/run", []string{"Content-Type", "text/plain"}},
		{404, "GET", "api/lessons/..%2Fallreduce", nil},
		{404, "GET", "lab.go", nil},
	} {
		response := l.send(t.Context(), c.method, c.path, "{}", c.headers...)
		assert.Equal(t, c.status, response.StatusCode, c)
		assert.Contains(t, response.Header.Get("Content-Security-Policy"), "default-src 'none'")
	}
	assert.Equal(t, 400, l.send(t.Context(), "POST", "api/run", `{"scenario": 1}`).StatusCode)
	response := l.send(t.Context(), "POST", "api/run", `{"scenario": "`+strings.Repeat("#", 256<<10)+`"}`)
	body, _ := io.ReadAll(response.Body)
	assert.True(t, response.StatusCode == 413 && bytes.Contains(body, []byte("256 KiB")), "%s", body)
}

// class has thirty students ask for a sweep at once, and then look inside a run. It returns how long each waited for both.
func (l lab) class(request func(student int) sandbox.Request) []time.Duration {
	waits, began := make([]time.Duration, 30), time.Now()
	var students sync.WaitGroup
	for i := range waits {
		students.Go(func() {
			r := request(i)
			assert.Equal(l, sandbox.Done, l.ask(r).State)
			r.Run = new(0)
			assert.Equal(l, sandbox.Done, l.ask(r).State)
			waits[i] = time.Since(began)
		})
	}
	students.Wait()
	return waits
}

func TestTheLabTakesAClassAtOnce(t *testing.T) {
	t.Parallel()
	startLab(t).class(func(student int) sandbox.Request {
		return sandbox.Request{Scenario: twoNodes, Overrides: []string{fmt.Sprint("seed=", student%10)}}
	})
}

// BenchmarkClass runs each lesson for thirty students who all ask for the same, and for thirty of whom no two do.
func BenchmarkClass(b *testing.B) {
	lessons, err := lesson.Load("")
	require.NoError(b, err)
	for _, each := range lessons {
		for seeds, name := range map[int]string{1: "same", 30: "different"} {
			b.Run(name+"/"+each.Name, func(b *testing.B) {
				var waits []time.Duration
				for b.Loop() {
					waits = append(waits, startLab(b).class(func(student int) sandbox.Request {
						return sandbox.Request{Scenario: each.Scenario, Overrides: []string{fmt.Sprint("seed=", student%seeds)}}
					})...)
				}
				slices.Sort(waits)
				b.ReportMetric(waits[len(waits)/2].Seconds(), "median-s")
				b.ReportMetric(waits[len(waits)-1].Seconds(), "longest-s")
			})
		}
	}
}
