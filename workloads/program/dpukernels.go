package program

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"hpcsim/internal/base/private"
	"hpcsim/machine/pim"
)

// maxKernelFile is the largest MRAM of a real DPU, twice over.
const maxKernelFile = 128 << 20

func (t *dpuThread) loadFile(in *reader, out *writer) error {
	set, name, folder := t.readSet(in), string(in.block()), string(in.block())
	path := name
	if !filepath.IsAbs(path) {
		path = filepath.Join(folder, name)
	}
	if _, err := os.Stat(path); err != nil && t.host.dpus.inOwnFolder {
		path = cmp.Or(t.host.kernelFiles.find(name), path)
		if isKernel(path) && !slices.Contains(t.host.kernelFiles.known, path) {
			t.host.world.Network().Omit(fmt.Sprintf("the kernel %q was found only as the host ran, so a kept result will not notice a change to it; list it in workload.inputs", name))
		}
	}
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && t.host.dpus.inOwnFolder:
		return refusal("DPU_ERR_ELF_NO_SUCH_FILE", "there is no file %q in the run's folder: build the kernel, or list it or its folder in workload.inputs", name)
	case errors.Is(err, fs.ErrNotExist):
		return refusal("DPU_ERR_ELF_NO_SUCH_FILE", "there is no file %q, seen from %s: build the kernel, or run the host from another folder", name, folder)
	case err == nil && (!info.Mode().IsRegular() || info.Size() > maxKernelFile):
		return refusal(pim.ErrInvalidProgram, "%q is not a file of at most %d MiB", name, maxKernelFile>>20)
	}
	file, err := os.ReadFile(path)
	if err != nil {
		return refusal("DPU_ERR_SYSTEM", "%v", err)
	}
	return t.load(set, name, file, out)
}

func (t *dpuThread) loadMemory(in *reader, out *writer) error {
	set, name, address, size := t.readSet(in), string(in.block()), in.int(), in.int()
	if size < 0 || size > maxKernelFile {
		return refusal(pim.ErrInvalidProgram, "%s has %d bytes, and the limit is %d MiB", name, uint(size), maxKernelFile>>20)
	}
	file := make([]byte, size)
	if err := t.host.memory.move(pim.ToDPU, address, file); err != nil {
		return refusal(pim.ErrInvalidProgram, "%s, of %d bytes at address %#x, cannot be read: %v", name, size, address, err)
	}
	return t.load(set, name, file, out)
}

// A kernel is a program that some host of the run has loaded.
type kernel struct {
	hash    [sha256.Size]byte
	program *pim.Program
}

func (t *dpuThread) load(set pim.Set, name string, file []byte, out *writer) error {
	run, hash := t.host.dpus, sha256.Sum256(file)
	known := slices.IndexFunc(run.kernels, func(k kernel) bool { return k.hash == hash })
	if known < 0 {
		program, err := pim.ReadProgram(name, file)
		if err != nil {
			return err
		}
		known, run.kernels = len(run.kernels), append(run.kernels, kernel{hash, program})
	}
	out.ints(known)
	for {
		// A load waits its turn, and another thread may launch meanwhile.
		if err := set.Load(run.kernels[known].program); !errors.Is(err, pim.ErrAlreadyRunning) {
			return err
		} else if err := set.Sync(); err != nil {
			return err
		}
	}
}

func (t *dpuThread) symbol(in *reader, out *writer) error {
	kernels, known := t.host.dpus.kernels, in.int()
	if known < 0 || known >= len(kernels) {
		panic(errDamaged)
	}
	inMRAM, address, size, err := private.Of(t.driver).Symbol(kernels[known].program, string(in.block()))
	out.ints(number(inMRAM), address, size)
	return err
}

// kernelFiles finds the DPU programs of a host that runs in a folder of its own.
type kernelFiles struct {
	hostFolder, scenarioFolder string
	// known are those that could be found before the run.
	known []string
}

// find returns the file that a host means by a name, or "". One beside the host comes first, so that each of several
// builds gets its own. Then the name is tried from the scenario's folder, the host's, and the one above that.
func (k *kernelFiles) find(name string) string {
	places := []string{filepath.Join(k.hostFolder, filepath.Base(name)), filepath.Join(k.scenarioFolder, name), filepath.Join(k.hostFolder, name), filepath.Join(k.hostFolder, "..", name)}
	if filepath.IsAbs(name) {
		places = []string{name}
	}
	if i := slices.IndexFunc(places, isKernel); i >= 0 {
		path, _ := filepath.Abs(places[i])
		return path
	}
	return ""
}

// foresee returns, as inputs, the kernels that the texts in a host name. Since it may also put a name together, those beside it count as known too.
func (k *kernelFiles) foresee(host string) (named []input) {
	for _, name := range textsOf(host) {
		if path := k.find(name); path != "" {
			if k.known = append(k.known, path); filepath.IsLocal(name) {
				named = append(named, input{path, name})
			}
		}
	}
	beside, _ := os.ReadDir(k.hostFolder)
	for _, entry := range beside {
		if path := filepath.Join(k.hostFolder, entry.Name()); isKernel(path) {
			k.known = append(k.known, path)
		}
	}
	slices.Sort(k.known)
	k.known = slices.Compact(k.known)
	return named
}

// textsOf returns the constant texts of a program that could be paths.
func textsOf(path string) (texts []string) {
	const longest, most = 1024, 20_000
	file, err := elf.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	var constants []byte
	if section := file.Section(".rodata"); section != nil {
		constants, _ = io.ReadAll(io.LimitReader(section.Open(), maxKernelFile))
	}
	for text := range bytes.SplitSeq(constants, []byte{0}) {
		if len(text) > 1 && len(text) < longest && len(texts) < most && !strings.ContainsFunc(string(text), func(r rune) bool { return r < ' ' || r == '%' || r == '\uFFFD' }) {
			texts = append(texts, string(text))
		}
	}
	return texts
}

// isKernel also accepts a program for real DPUs, so that loading it can say what is wrong.
func isKernel(path string) bool {
	const ours, elfOf32Bits = "\x00asm\x01", elf.ELFMAG + "\x01"
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, int64(len(ours))))
	return string(start) == ours || string(start) == elfOf32Bits
}
