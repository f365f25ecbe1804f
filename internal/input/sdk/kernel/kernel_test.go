package kernel

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestLongGets64Bits(t *testing.T) {
	for source, want := range map[string]string{
		"unsigned long x = 1UL << 40, *y = (long *)0x1fl;":       "unsigned long long x = 1ULL << 40, *y = (long long *)0x1fLL;",
		"long int a; long /* , */ unsigned long b; long c = 7lu": "long long int a; long /* , */ unsigned long b; long long c = 7LLu",
		"#define T long\nlong f(T);":                             "#define T long long\nlong long f(T);",
		"#error don't\nlong\nlong x;":                            "#error don't\nlong\nlong x;",
		"__builtin_clzl(a) + __builtin_saddl_overflow(a, b, c)":  "__builtin_clzll(a) + __builtin_saddll_overflow(a, b, c)",
	} {
		assert.Equal(t, want, string(widenLong([]byte(source))))
	}
	for _, source := range []string{
		`"long \" 1L" '"' belong long_name // long`, "long double x = 1.0L + 1e5L + 1ULL + x1L; double long y;", "#define T long \\\n long\n", "__builtin_clzll __builtin_ceil",
	} {
		assert.Equal(t, source, string(widenLong([]byte(source))))
	}
}

func FuzzWidenLong(f *testing.F) {
	f.Add([]byte("#define A 1L\nlong /* long */ x = 'l';"))
	f.Fuzz(func(t *testing.T, source []byte) {
		assert.Equal(t, bytes.Count(source, []byte("\n")), bytes.Count(widenLong(source), []byte("\n")))
	})
}

func TestArgumentsGoToTheirSteps(t *testing.T) {
	r, err := parse(strings.Fields("-Wall -g3 -I support -flto=thin --target=dpu-upmem-dpurte -O2 -DSTACK_SIZE_DEFAULT=256 -D STACK_SIZE_TASKLET_1=2048 " +
		"-Wl,--defsym=NR_TASKLETS=3,-Map=x -DT=long -obin/dpu a.c b.o -x c c.inc -lmine"))
	require.NoError(t, err)
	assert.Equal(t, []input{{"a.c", "c"}, {"b.o", ""}, {"c.inc", "c"}, {"-lmine", ""}}, r.inputs)
	assert.Equal(t, "bin/dpu", r.output)
	assert.Equal(t, []string{"-I", "support"}, r.reading)
	assert.Equal(t, strings.Fields("-Wall -O2 -DSTACK_SIZE_DEFAULT=256 -DSTACK_SIZE_TASKLET_1=2048 -DNR_TASKLETS=3"), r.compiling[:5])
	assert.Equal(t, []string{"-DT=long long"}, r.compiling[5:])
	assert.Equal(t, []string{"-DNR_TASKLETS=3", "-DSTACK_SIZES=256,2048" + strings.Repeat(",256", 22)}, r.layoutFlags())

	_, err = parse([]string{"fast.S"})
	assert.ErrorContains(t, err, "DPU assembly")
	_, err = parse([]string{"a.c", "-o"})
	assert.ErrorContains(t, err, "-o needs a value")
}

func TestAMissingCompilerIsNamed(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	t.Setenv("HPCSIM_CLANG", "")
	_, err := Build(t.Context(), t.TempDir(), []string{"a.c"}, io.Discard, io.Discard)
	assert.ErrorContains(t, err, "apt install clang lld")
}

// Users never see a warning from a system header, so this reads them as ordinary ones.
func TestOurOwnCHasNoWarnings(t *testing.T) {
	if !Installed() {
		t.Skip("needs clang and lld")
	}
	var messages bytes.Buffer
	var all strings.Builder
	for name := range Files() {
		if extension := filepath.Ext(name); extension == ".c" || extension == ".h" {
			path, err := filepath.Abs(strings.TrimPrefix(name, Folder+"/"))
			require.NoError(t, err)
			all.WriteString(`#include "` + filepath.ToSlash(path) + "\"\n")
		}
	}
	source := filepath.Join(t.TempDir(), "all.c")
	require.NoError(t, os.WriteFile(source, []byte(all.String()), 0o666))
	_, err := Build(t.Context(), t.TempDir(), []string{"-Iinclude", "-DSTACK_SIZES=0", "-Wall", "-Wextra", "-Werror", "-fsyntax-only", source}, &messages, &messages)
	assert.NoError(t, err, messages.String())
}
