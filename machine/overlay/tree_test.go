package overlay_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/machine/overlay"
	"hpcsim/machine/platform"
)

func edges(tree *overlay.Tree) (text string) {
	for process := range tree.Processes() {
		if children := tree.Children(process); len(children) > 0 {
			text += fmt.Sprintf("%d%v", process, children)
		}
	}
	return text
}

// The shapes are those that MRNet's generator printed, with its host h:i as process i+1.
func TestGenerate(t *testing.T) {
	for specification, want := range map[string]string{
		"flat": "", "b:2^2": "0[1 2]1[3 4]2[5 6]", "g:2:2x2": "0[1 2]1[3 4]2[5 6]", "B: 2x3": "0[1 2]1[3 4 5]2[6 7 8]",
		"k:2@8": "0[1 2 4]1[3 5]2[6]3[7]", "k:3@7": "0[1 2 3 4]1[5 6]", "g:2:2,1": "0[1 2]1[3 4]2[5]", "g:3:0,2": "0[1 2 3]2[4 5]",
	} {
		tree, err := overlay.Generate(specification)
		require.NoError(t, err, specification)
		assert.Equal(t, want, edges(tree), specification)
	}
	for _, specification := range []string{"", "16", "g:2,2", "k:1@4", "b:2^0", "g:2:1,1,1", "b:2^99", "b:1^99999999", "k:2@999999999", "g:9999999999", "b:2^2^2"} {
		_, err := overlay.Generate(specification)
		assert.Error(t, err, specification)
	}
	tau, err := overlay.Generate("k:12@374")
	require.NoError(t, err)
	assert.Equal(t, []int{2, 33, 353}, []int{tau.Depth(), len(tau.Children(0)), len(tau.Leaves())})
}

func place(t *testing.T, tree *overlay.Tree, scenario string, options overlay.PlaceOptions) (*overlay.Layout, error) {
	p, err := platform.Parse(scenario)
	require.NoError(t, err)
	return overlay.Place(tree, p.Topology, p.Job, options)
}

func TestNoProcessExceedsTheFanOut(t *testing.T) {
	for fanOut := 2; fanOut < 6; fanOut++ {
		for ranks := 1; ranks < 70; ranks++ {
			tree, err := overlay.FanOut(fanOut, ranks)
			require.NoError(t, err)
			layout, err := place(t, tree, fmt.Sprintf("machine = {kind = 'torus', dims = [%d]}", ranks), overlay.PlaceOptions{})
			require.NoError(t, err)
			children, reach := map[int]int{}, fanOut
			for rank := range ranks {
				children[layout.LeafOf(rank)]++
			}
			for process := range tree.Processes() {
				count := children[process] + len(tree.Children(process))
				require.True(t, count >= 1 && count <= fanOut, "%d children with fan-out %d and %d ranks", count, fanOut, ranks)
			}
			for range tree.Depth() - 1 {
				reach *= fanOut
			}
			assert.True(t, tree.Depth() == 0 || reach < ranks, "one level fewer would do")
		}
	}
	assert.Equal(t, []int{64, 9, 47}, []int{overlay.UsualFanOut(4096), overlay.UsualFanOut(65), overlay.UsualFanOut(100_000)})
}

func TestPlacement(t *testing.T) {
	const line = "machine = {kind = 'torus', dims = [20], wrap = [false]}\njob = {nodes = 8, ranks_per_node = 2}"
	tree, _ := overlay.Generate("b:2")
	for options, want := range map[overlay.PlaceOptions][]int{
		{Placement: overlay.Packed}:                        {8, 8, 9, 2},
		{Placement: overlay.Spread}:                        {8, 12, 16, 3},
		{PerNode: 1}:                                       {10, 9, 8, 3},
		{Hosts: overlay.Shared}:                            {5, 1, 5, 0},
		{Hosts: overlay.Shared, Placement: overlay.Spread}: {0, 2, 5, 0},
	} {
		layout, err := place(t, tree, line, options)
		require.NoError(t, err)
		assert.Equal(t, want, []int{layout.NodeOf(0), layout.NodeOf(1), layout.NodeOf(2), layout.ExtraNodes()}, "%+v", options)
	}
	_, err := place(t, tree, "machine = {kind = 'torus', dims = [4]}", overlay.PlaceOptions{Hosts: overlay.Dedicated})
	assert.EqualError(t, err, "the tree needs 3 dedicated nodes, and there are 0")
}

func TestConnections(t *testing.T) {
	tree, err := overlay.ParseTopology("t", "fe:0 => h:2 h:10 g:0 g:1;")
	require.NoError(t, err)
	layout, err := place(t, tree, "machine = {kind = 'torus', dims = [20]}\njob.nodes = 9", overlay.PlaceOptions{})
	require.NoError(t, err)
	assert.Equal(t, 3, layout.ExtraNodes(), "a node for each host")
	var file strings.Builder
	require.NoError(t, layout.WriteConnections(&file))
	// Nine ranks on four leaves are 3, 3, 3 and 0. As text, h:10 comes before h:2.
	lines := strings.Split(file.String(), "\n")
	assert.Equal(t, []string{"0 5 20000 3 h", "3 8 20001 2 h", "8 13 20000 0 g", ""}, []string{lines[0], lines[3], lines[8], lines[9]})
}

func TestTopologyFiles(t *testing.T) {
	for text, want := range map[string]string{
		"a:0;":                            "",
		"a : 0=>b:1 c:1;":                 "0[1 2]",
		"b:0 => c:0; # x;\r\na:0 => b:0;": "0[1]1[2]",
		"n1.a:0 => n1.b:0; n1.a:0 => 10.0.0.1:0;": "0[1 2]",
	} {
		tree, err := overlay.ParseTopology("t", text)
		require.NoError(t, err, text)
		assert.Equal(t, want, edges(tree))
	}
	for text, want := range map[string]string{
		"# nothing": "no processes", "a:0 => ;": "host name", "a => b;": `":"`, "a:0 -> b:0;": `"-"`, "a:0 => b:0": "ends where", "a:0;;": "host name",
		"a:01;": "leading zeros", "12:0;": "host name", "a:0 => b:0*4;": `"*"`, "a:0 => b:-1;": "an id", "a:4294967297;": "above 4294967295", "@FE@:0;": "@FE@ is a template",
		"a:0 => a:0;":                           "a:0 is its own descendant, which makes a cycle with no root\n  --> t:1",
		"a:0 => b:0;\n\nc:0;":                   "two roots, a:0 and c:0\n  --> t:3",
		"a:0 => b:0 c:0;\nc:0 => b:0;":          "b:0 is a child twice, here and of a:0 on line 1, which makes a cycle\n  --> t:2",
		"r:0 => x:0;\na:0 => b:0;\nb:0 => a:0;": "makes a cycle",
	} {
		_, err := overlay.ParseTopology("t", text)
		assert.ErrorContains(t, err, want, text)
	}
}

// The counts are those of MRNet's own parser.
func TestRealTopologyFiles(t *testing.T) {
	samples := os.Getenv("HPCSIM_SAMPLES")
	if samples == "" {
		t.Skip("HPCSIM_SAMPLES is not set")
	}
	for file, want := range map[string][]int{
		"local-1x1.top": {2, 1, 1}, "local-1x4.top": {5, 4, 1}, "local-1x16.top": {17, 16, 1}, "local-1x1x1x1.top": {4, 1, 3},
		"local-1x4x16.top": {21, 16, 2}, "local-1x16x16.top": {33, 16, 2}, "test-mrnet.topology": {6, 1, 5}, "10_node_topo.def": nil,
	} {
		text, err := os.ReadFile(filepath.Join(samples, "mrnet", file))
		require.NoError(t, err)
		if tree, err := overlay.ParseTopology(file, string(text)); want == nil {
			assert.ErrorContains(t, err, "@FE@")
		} else if assert.NoError(t, err) {
			assert.Equal(t, want, []int{tree.Processes(), len(tree.Leaves()), tree.Depth()}, file)
		}
	}
}

func checkIsTree(t *testing.T, tree *overlay.Tree) {
	children := 0
	for process := range tree.Processes() {
		children += len(tree.Children(process))
	}
	require.Equal(t, tree.Processes()-1, children)
	require.NotEmpty(t, tree.Leaves())
}

func FuzzTopology(f *testing.F) {
	f.Add("a:0 => b:0 c.d:1; # x\nb:0=>e:7;")
	f.Fuzz(func(t *testing.T, text string) {
		if tree, err := overlay.ParseTopology("f", text); err == nil {
			checkIsTree(t, tree)
		}
	})
}

func FuzzGenerate(f *testing.F) {
	for _, seed := range []string{"b:3^2", "k:3@9", "g:3:2x2,0"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if tree, err := overlay.Generate(text); err == nil {
			checkIsTree(t, tree)
		}
	})
}
