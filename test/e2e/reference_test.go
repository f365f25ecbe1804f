package e2e

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim"
)

func schemaCheck(t *testing.T) func(text string) error {
	schema, err := jsonschema.UnmarshalJSON(strings.NewReader(execute(t, "schema")))
	require.NoError(t, err)
	compiler := jsonschema.NewCompiler()
	require.NoError(t, compiler.AddResource("schema.json", schema))
	compiled, err := compiler.Compile("schema.json")
	require.NoError(t, err)
	return func(text string) error {
		var decoded map[string]any
		require.NoError(t, toml.Unmarshal([]byte(text), &decoded))
		data, _ := json.Marshal(decoded)
		instance, _ := jsonschema.UnmarshalJSON(bytes.NewReader(data))
		return compiled.Validate(instance)
	}
}

func TestTheSchemaAcceptsEveryBuiltInFile(t *testing.T) {
	t.Parallel()
	check := schemaCheck(t)
	paths, _ := filepath.Glob(repository + "scenarios/*.toml")
	nested, _ := filepath.Glob(repository + "scenarios/*/*.toml")
	require.NotEmpty(t, nested)
	for _, path := range append(paths, nested...) {
		if text, _ := os.ReadFile(path); !strings.HasSuffix(path, ".lesson.toml") {
			assert.NoError(t, check(string(text)), path)
		}
	}
}

func TestTheSchemaAgreesWithTheChecks(t *testing.T) {
	t.Parallel()
	check, path := schemaCheck(t), filepath.Join(t.TempDir(), "s.toml")
	for line, valid := range map[string]bool{
		"workload.op = 'All_Reduce'": false, "workload.op = 'ALLREDUCE'": true, "workload.algorithm = 'Recursive Doubling'": true,
		"workload.size = '1 mib'": true, "workload.size = 1e3": true, "workload.size = -1": false, "workload.pattern = 'shift'": false,
		"machine.hop_latency = 0": true, "machine.hop_latency = 40": false, "machine.groups = 2": false, "machine.wrap = 'yes'": false,
		"machine.memory.hbm.capacity = '1 GB'": true, "machine.memory.hbm.capacty = '1 GB'": false,
		"job.nodes = 2": true, "job.nodes = 0": false, "job.nodes = 1.5": false, "jobs.nodes = 2": false,
		"repetitions = 2": true, "repetitions = 0": false, "sweep.job.nodes = '2..4'": true,
		"fault = [{kind = 'node', which = 1, speed = 0.5}]": true, "fault = [{kind = 'node', which = 1, speed = 2}]": false,
		"job.nodes = 2\nother_job = [{nodes = 2, workload = {kind = 'halo'}}]":                 true,
		"job.nodes = 2\nother_job = [{nodes = 2, workload = {kind = 'halo', op = 'barrier'}}]": false,
		"expect = [{metric = 'time_s', value = '1 s', tolerance = 0.1, where = {'seed' = 1}}]": true,
	} {
		text := "machine.kind = 'torus'\nmachine.dims = '2x2'\nworkload.kind = 'collective'\n" + line
		require.NoError(t, os.WriteFile(path, []byte(text), 0o666))
		var output bytes.Buffer
		assert.Equal(t, valid, hpcsim.Execute(t.Context(), []string{"check", path}, &output, &output, hpcsim.Extensions{}) == 0, "%s: %s", line, &output)
		assert.Equal(t, valid, check(text) == nil, line)
	}
}
