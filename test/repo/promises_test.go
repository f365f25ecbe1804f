package repo

import (
	"flag"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"hpcsim/scenarios"
)

var promise = flag.Bool("promise", false, "add today's exported names, commands, flags and keys to testdata/released/names.txt")

// exportedIn lists what a file exports, each with its type but not the names of its parameters.
func exportedIn(file *ast.File) (names []string) {
	ast.Inspect(file, func(node ast.Node) bool {
		if function, ok := node.(*ast.FuncType); ok {
			dropNames(function.Params)
			dropNames(function.Results)
		}
		return true
	})
	add := func(owner string, name *ast.Ident, kind ast.Expr) {
		if name.IsExported() && kind == nil {
			names = append(names, owner+name.Name)
		} else if name.IsExported() {
			names = append(names, owner+name.Name+" "+types.ExprString(kind))
		}
	}
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncDecl:
			if node.Recv == nil {
				add("", node.Name, node.Type)
			} else if owner := strings.TrimPrefix(types.ExprString(node.Recv.List[0].Type), "*"); token.IsExported(owner) {
				add(owner+".", node.Name, node.Type)
			}
		case *ast.ValueSpec:
			for _, name := range node.Names {
				add("", name, node.Type)
			}
		case *ast.TypeSpec:
			add("", node.Name, nil)
			for _, member := range membersOf(node) {
				for _, name := range member.Names {
					add(node.Name.Name+".", name, member.Type)
				}
			}
		default:
			return true
		}
		return false
	})
	return names
}

func dropNames(list *ast.FieldList) {
	if list == nil {
		return
	}
	var fields []*ast.Field
	for _, field := range list.List {
		fields = append(fields, slices.Repeat([]*ast.Field{{Type: field.Type}}, max(len(field.Names), 1))...)
	}
	list.List = fields
}

func membersOf(spec *ast.TypeSpec) []*ast.Field {
	if structure, ok := spec.Type.(*ast.StructType); ok && spec.Name.IsExported() {
		return structure.Fields.List
	} else if methods, ok := spec.Type.(*ast.InterfaceType); ok && spec.Name.IsExported() {
		return methods.Methods.List
	}
	return nil
}

func publicNames(t *testing.T) (names []string) {
	eachGoFile(t, func(file string) {
		parsed, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.SkipObjectResolution)
		if require.NoError(t, err); parsed.Name.Name != "main" && !slices.Contains(strings.Split(file, "/"), "internal") {
			for _, name := range exportedIn(parsed) {
				names = append(names, "go "+path.Join("hpcsim", path.Dir(file))+"."+name)
			}
		}
	})
	found := func(pattern, text string) (words []string) {
		for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
			words = append(words, match[1])
		}
		return words
	}
	for _, command := range found(`(?m)^  (\w+)  `, execute(t, "--help")) {
		for _, flag := range found(`(?m)^ +(?:-\w, )?(--[\w-]+)`, execute(t, command+" --help")) {
			names = append(names, "command "+command+" "+flag)
		}
	}
	for section := range strings.SplitSeq(execute(t, "keys"), "\n\n") {
		for _, key := range found(`(?m)^  (\S+): `, section) {
			names = append(names, strings.Join(append([]string{"key", key}, found("^Workload `(.*)`", section)...), " "))
		}
	}
	for _, name := range slices.Concat(scenarios.Examples.Names(), scenarios.Presets.Names()) {
		names = append(names, "built-in "+name)
	}
	return names
}

func TestWhatWasReleasedIsStillThere(t *testing.T) {
	const list = "test/repo/testdata/released/names.txt"
	text, err := os.ReadFile(list)
	require.NoError(t, err)
	released, today := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' }), publicNames(t)
	if *promise {
		released = slices.Compact(slices.Sorted(slices.Values(append(released, today...))))
		require.NoError(t, os.WriteFile(list, []byte(strings.Join(released, "\n")+"\n"), 0o666))
	}
	require.Greater(t, len(released), 1000)
	assert.Empty(t, slices.DeleteFunc(released, func(name string) bool { return slices.Contains(today, name) }), "users' programs need these")
}

// Each folder is as a release wrote it, less its report. None may be rewritten.
func TestReleasedFoldersStillOpen(t *testing.T) {
	folders, _ := filepath.Glob("test/repo/testdata/released/format-*/*")
	require.NotEmpty(t, folders)
	for _, released := range folders {
		folder := t.TempDir()
		require.NoError(t, os.CopyFS(folder, os.DirFS(released)))
		execute(t, "report "+folder)
		assert.FileExists(t, filepath.Join(folder, "report.html"))
		execute(t, "check "+filepath.Join(folder, "scenario.resolved.toml"))
		for _, form := range []string{"csv", "json"} {
			want, err := fs.ReadFile(os.DirFS(released), "results."+form)
			require.NoError(t, err)
			assert.Equal(t, string(want), execute(t, "merge "+folder+" --"+form), released)
		}
	}
}
