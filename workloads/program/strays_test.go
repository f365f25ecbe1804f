package program_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func script(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "script")
	require.NoError(t, os.WriteFile(path, []byte("#!/bin/sh\n"+text+"\n"), 0o700))
	return path
}

func TestWhatARankStartsEndsWithTheRun(t *testing.T) {
	binary := build(t, "cases.c")
	printed, _, err := simulate(t, t.Context(), script(t, `sleep 3600 & echo ${HPCSIM_LIFELINE:+$!}; exec `+binary+" none"), "job.ranks=2")
	require.NoError(t, err)
	if release, _ := os.ReadFile("/proc/sys/kernel/osrelease"); string(release) < "5.6" && strings.TrimSpace(printed) == "" {
		t.Skip("needs Linux 5.6")
	}
	require.Len(t, strings.Fields(printed), 2)
	for process := range strings.FieldsSeq(printed) {
		assert.Eventually(t, func() bool {
			status, err := os.ReadFile("/proc/" + process + "/status")
			return err != nil || strings.Contains(string(status), "zombie")
		}, time.Minute, 10*time.Millisecond)
	}
}

func TestOpenMPIIsRecognisedBehindAScriptOrALibrary(t *testing.T) {
	binary := build(t, "cases.c")
	library := filepath.Join(t.TempDir(), "libopen-pal.so.40")
	require.NoError(t, exec.Command("cc", "-shared", "-x", "c", os.DevNull, "-o", library).Run())
	_, _, err := simulate(t, t.Context(), script(t, `LD_PRELOAD="$LD_PRELOAD `+library+`" exec `+binary+" none"))
	assert.ErrorContains(t, err, "it uses a library for Open MPI")
}

func TestTheWrapperRefusesToLinkStatically(t *testing.T) {
	build(t, "cases.c")
	output, err := exec.Command(filepath.Join(scratch, "sdk", "bin", "mpicc"), "-static", "testdata/cases.c", "-o", os.DevNull).CombinedOutput()
	require.Error(t, err)
	assert.Contains(t, string(output), "leave out -static")
}
