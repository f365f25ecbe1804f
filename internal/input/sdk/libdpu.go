package sdk

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// DPULibrary is the name of the library that UPMEM's host programs ask for.
const DPULibrary = "libdpu.so"

// upmemRelease is that of the SDK whose host interface libdpu follows.
const upmemRelease = "2023.2.0"

// DPUs returns libdpu. Loading it first beats the copy in an SDK that an older hpcsim wrote.
func (r Runtime) DPUs() string { return filepath.Join(string(r), "lib", DPULibrary) }

// buildDPULibrary needs the runtime. It has no line numbers, so that a crash is blamed on the host's own line.
func buildDPULibrary(work string, run func(program string, args ...string) error) error {
	files, _ := fs.Glob(sources, "libdpu/*.c")
	err := run(compiler(), slices.Concat([]string{"-std=gnu11", "-D_GNU_SOURCE", "-O1", "-fPIC", "-fvisibility=hidden", "-pthread", "-shared", "-o", "out/lib/" + DPULibrary},
		files, extraFlags(), []string{"-Wl,-soname," + DPULibrary, "-Wl,-Bsymbolic-functions", "-Wl,-z,now", "-Wl,-rpath,$ORIGIN", "out/lib/" + Library})...)
	if err != nil {
		return err
	}
	return os.Rename(filepath.Join(work, "libdpu/include"), filepath.Join(work, "out/include/dpu"))
}

// addDPUHostFiles adds those by which a build finds libdpu in the SDK of a folder.
func addDPUHostFiles(files map[string]string, folder string) {
	files["bin/dpu-pkg-config"] = strings.NewReplacer("@SDK@", quoted(folder), "@VERSION@", upmemRelease).Replace(source("libdpu/dpu-pkg-config.sh"))
	files["lib/pkgconfig/dpu.pc"] = fmt.Sprintf(`prefix=%s
includedir=${prefix}/include
libdir=${prefix}/lib

Name: dpu
Description: UPMEM's host interface, on hpcsim's simulated DPUs
Version: %s
Cflags: -I${includedir}/dpu
Libs: -L${libdir} -Wl,-rpath,${libdir} -ldpu -pthread
`, strings.ReplaceAll(folder, " ", `\ `), upmemRelease)
}
