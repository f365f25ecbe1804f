package cli

import (
	"context"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/internal/scenario/builtin"
	"hpcsim/workloads"
)

type output struct {
	status         int
	stdout, stderr string
}

func execute(ctx context.Context, line string, added ...workloads.Kind) output {
	var stdout, stderr strings.Builder
	status := Execute(ctx, strings.Fields(line), &stdout, &stderr, append(builtin.Kinds(), added...), nil, false)
	return output{status, stdout.String(), stderr.String()}
}

func TestEveryCommandHasExamplesThatNameIt(t *testing.T) {
	commands := regexp.MustCompile(`(?m)^  (\w+)  `).FindAllStringSubmatch(execute(t.Context(), "--help").stdout, -1)
	require.Greater(t, len(commands), 15)
	for _, command := range commands {
		if name := command[1]; name != "help" && name != "completion" {
			assert.Regexp(t, `Examples:\n.*hpcsim `+name, execute(t.Context(), name+" --help").stdout)
		}
	}
}

func TestEveryExampleUsesFlagsAndArgumentsThatItsCommandTakes(t *testing.T) {
	checked := 0
	for _, parent := range (program{}).rootCommand(nil).Commands() {
		for _, match := range regexp.MustCompile(`(?m)^ +hpcsim ([^#>\n]*)`).FindAllStringSubmatch(parent.Example, -1) {
			command, arguments, err := program{}.rootCommand(nil).Find(strings.Fields(match[1]))
			require.NoError(t, err, match[0])
			require.NoError(t, command.ParseFlags(arguments), match[0])
			assert.NoError(t, command.ValidateArgs(command.Flags().Args()), match[0])
			checked++
		}
	}
	assert.Greater(t, checked, 25)
}

func TestTheShellCompletesScenariosKeysAndValues(t *testing.T) {
	for typed, want := range map[string]string{
		"run mira-p":                            "mira-placement\t",
		"topo the":                              "theta\t",
		"explain mira-placement workload.strat": "workload.strategy=\t",
		"run mira-placement workload.strategy=uniform,to": "workload.strategy=uniform,topology-aware\n",
		"run allreduce workload.kind=halo workload.iter":  "workload.iterations=\t",
		"lesson amd": "amdahl\t",
	} {
		got := execute(t.Context(), "__complete "+typed)
		assert.Zero(t, got.status)
		assert.Contains(t, got.stdout, want)
		assert.Empty(t, got.stderr, typed)
	}
}
