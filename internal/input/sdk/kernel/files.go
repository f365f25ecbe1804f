// Package kernel builds DPU programs from C: it is the dpu-upmem-dpurte-clang of the SDK, with its headers and its
// library. Stock clang compiles for WebAssembly, a stand-in in which 64-bit values, products and floating point are
// still single operations, so that the loader can price each as a DPU would execute it.
package kernel

import (
	"embed"
	"io/fs"
	"path"
)

//go:embed include layout library
var sources embed.FS

// Command is the hidden command of hpcsim that the wrapper runs.
const Command = "dpu-clang"

// Folder is where [Files] lie in an SDK. It is apart from the host's headers, since it has a stdio.h of its own.
const Folder = "share/dpu"

// Files returns the headers and the library's source, by their paths in an SDK.
func Files() map[string]string {
	files := map[string]string{}
	names, _ := fs.Glob(sources, "*/*")
	for _, name := range names {
		text, _ := sources.ReadFile(name)
		files[path.Join(Folder, name)] = string(text)
	}
	return files
}
