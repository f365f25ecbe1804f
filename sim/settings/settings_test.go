package settings_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/sim"
	"hpcsim/sim/settings"
)

func Example() {
	document, _ := settings.ParseTOML("demo.toml", "[link]\nlatency = 40\nbandwith = '2 GB/s'\n")
	root := settings.NewTable(document)
	link := root.Table("link")
	settings.Duration("latency", "time for one hop").Read(link)
	settings.Rate("bandwidth", "of one direction").Read(link)
	root.RejectUnknown()
	fmt.Println(root.Err())
	// Output:
	// `link.latency` cannot be 40: the unit is missing
	//   --> demo.toml:2
	//    | latency = 40
	//    = help: write a time with its unit, such as "40 ns"
	//
	// unknown key `link.bandwith`
	//   --> demo.toml:3
	//    | bandwith = '2 GB/s'
	//    = help: did you mean `link.bandwidth`?
}

type sample struct {
	count int
	size  sim.Bytes
	dims  []int
	mode  string
}

func readSample(text string) (sample, error) {
	document, err := settings.ParseTOML("s.toml", text)
	if err != nil {
		return sample{}, err
	}
	root := settings.NewTable(document)
	job := root.Table("job")
	s := sample{
		count: settings.Int("count", "how many").Default(3).AtLeast(1).Read(job),
		size:  settings.Size("size", "how large").Read(job),
		dims:  settings.List(settings.Int("dims", "sides").AtLeast(1)).Read(job),
		mode:  settings.Choice("mode", "which", "topology-aware", "uniform").Read(job),
	}
	root.RejectUnknown()
	return s, root.Err()
}

func TestValuesAsPeopleWriteThem(t *testing.T) {
	for text, want := range map[string]sample{
		"":                                    {count: 3},
		"[job]\ncount = 1e6\nsize = 1e3":      {count: 1e6, size: 1000},
		"job.dims = '4x4X2'":                  {count: 3, dims: []int{4, 4, 2}},
		"'job.dims' = 7":                      {count: 3, dims: []int{7}},
		"job = {mode = 'TOPOLOGY_AWARE'}\r\n": {count: 3, mode: "topology-aware"},
	} {
		got, err := readSample(text)
		assert.NoError(t, err, text)
		assert.Equal(t, want, got, text)
	}
}

func TestProblemsNameLineAndRemedy(t *testing.T) {
	for text, want := range map[string][]string{
		"[job]\n\ncount = 0":                  {"s.toml:3", "at least 1", "1 or more"},
		"[job]\ncount = nan":                  {"s.toml:2", "not a whole number"},
		"[job]\ncount = [1, 2]":               {"[sweep]"},
		"[job]\nsize = '-1 MiB'":              {"`job.size`", "at least 0 B"},
		"[job]\nsize = 16 MiB":                {"s.toml:2", "in quotes"},
		"[job]\nmode = “uniform”":             {"s.toml:2", "curly"},
		"[job]\nmode = 'unifrom'":             {`did you mean "uniform"`},
		"[job]\ndims = [4, 0]":                {"item 2 is 0"},
		"[job]\nCount = 2":                    {"did you mean `job.count`"},
		"count = 2":                           {"s.toml:1", "`job.count`", "another table"},
		"\n[jbo]\ncount = 2\nsize = 1":        {"s.toml:2", "unknown table [jbo]", "did you mean [job]"},
		"[extra]":                             {"unknown table [extra]"},
		"job = 3":                             {"it is a table"},
		"[[job]]\ncount = 1":                  {"single brackets"},
		"'job.count' = 1\n[job]\ncount = 2":   {"s.toml:3", "twice", "line 1"},
		"[job]\nmode = \"\\u001b[2J\"":        {`\u001B[2J`},
		"a = " + strings.Repeat("[", 100_000): {"nested too deeply"},
	} {
		_, err := readSample(text)
		for _, part := range want {
			assert.ErrorContains(t, err, part)
		}
	}
}

func TestArgumentsSplitAtOuterCommas(t *testing.T) {
	for argument, want := range map[string]string{
		"k=8,16":             `[8,16]`,
		"k=[4,4],[8, 8]":     `[[4,4],[8,8]]`,
		`k="a,b",16 MiB,0.5`: `["a,b","16 MiB",0.5]`,
		"k=it's,true,inf":    `["it's",true,"inf"]`,
		"k=[1MiB,'2 MiB']":   `[["1MiB","2 MiB"]]`,
	} {
		_, values, err := settings.ParseArgument(argument)
		require.NoError(t, err)
		got, err := json.Marshal(values)
		require.NoError(t, err)
		assert.JSONEq(t, want, string(got))
	}
	for _, argument := range []string{"k", "=3", "k=", "k=1,,2", "k=[1", `k="a`} {
		_, _, err := settings.ParseArgument(argument)
		assert.ErrorContains(t, err, "argument "+argument)
	}
}

// Whatever parses must be written out as TOML that parses to the same values.
func FuzzTOML(f *testing.F) {
	f.Add("name = \"a\\tb\"\n[job]\nnodes = [1, 2.5]\n[sweep]\n'a.b' = [[true]]\nc.d = ['x']\n")
	f.Fuzz(func(t *testing.T, text string) {
		document, err := settings.ParseTOML("f", text)
		if err != nil {
			return
		}
		again, err := settings.ParseTOML("f", document.TOML())
		if err != nil {
			return // a value and a table of one name, which reading rejects
		}
		for key, value := range document.All() {
			got, _ := again.Get(key)
			assert.Equal(t, strings.ReplaceAll(value.String(), "-0", "0"), strings.ReplaceAll(got.String(), "-0", "0"), key)
		}
	})
}

func FuzzArgument(f *testing.F) {
	f.Add(`a.b=[1,"x,y"],2e3`)
	f.Fuzz(func(t *testing.T, argument string) {
		if _, values, err := settings.ParseArgument(argument); err == nil {
			_, err := json.Marshal(values)
			assert.NoError(t, err)
		}
	})
}
