package kernel

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// targetFlags make clang's code resemble that of UPMEM's compiler.
var targetFlags = []string{
	// Naming the features keeps a later clang from using more.
	"--target=wasm32", "-mcpu=mvp", "-msign-ext", "-mnontrapping-fptoint", "-nostdlibinc",
	// This marks each volatile access, as an atomic one, so that it can happen at its true time.
	"-matomics", "-Xclang", "-fms-volatile",
	// UPMEM's compiler unrolls a loop only wholly, or when a pragma asks.
	"-mllvm", "-unroll-runtime=false", "-mllvm", "-unroll-allow-partial=false",
	// Only MRAM may lie in .bss, which comes last. Without a red zone every frame moves the stack pointer.
	"-fno-zero-initialized-in-bss", "-mno-red-zone",
	// clang would check formats against a long of 32 bits.
	"-fno-builtin-printf", "-U__LONG_MAX__", "-D__LONG_MAX__=__LONG_LONG_MAX__", "-U__SIZEOF_LONG__", "-D__SIZEOF_LONG__=8",
	"-DDPU", "-DNR_THREADS=24", "-DDPU_NR_THREADS=24", "-Qunused-arguments",
}

var linkerFlags = []string{
	// clang renames a main that takes arguments. The loader tells of a program that has neither.
	"--no-entry", "--export-if-defined=main", "--export-if-defined=__main_argc_argv",
	"--export=__sys_used_mram_end", "--emit-relocs", "--global-base=128", "-z", "stack-size=16",
}

// ErrReported is a failure that clang or the linker has explained already.
var ErrReported = errors.New("the DPU program was not built")

type builder struct {
	*request
	tools
	ctx            context.Context
	home, scratch  string
	stdout, stderr io.Writer
}

// Build does what UPMEM's compiler does with some arguments, using the [Files] of an SDK. It returns the name of the
// program, if it linked one.
func Build(ctx context.Context, sdk string, arguments []string, stdout, stderr io.Writer) (program string, err error) {
	b := builder{ctx: ctx, stdout: stdout, stderr: stderr}
	if b.home, err = filepath.Abs(filepath.Join(sdk, Folder)); err != nil {
		return "", err
	} else if b.request, err = parse(arguments); err != nil {
		return "", err
	} else if b.tools, err = findTools(ctx); err != nil {
		return "", err
	}
	if len(b.inputs) == 0 || slices.Contains([]string{"-E", "-M", "-MM"}, b.stop) {
		return "", b.passOn()
	} else if b.stop != "" {
		return "", b.compileOnly()
	}
	if b.scratch, err = os.MkdirTemp("", "hpcsim-dpu-"); err != nil {
		return "", err
	}
	defer os.RemoveAll(b.scratch)
	b.output = cmp.Or(b.output, "a.out")
	return b.output, b.link()
}

func (b *builder) clangCommand(flags ...[]string) *exec.Cmd {
	command := exec.CommandContext(b.ctx, b.clang, slices.Concat(targetFlags, []string{"-isystem", filepath.Join(b.home, "include")}, slices.Concat(flags...))...)
	command.Stdout, command.Stderr = b.stdout, b.stderr
	return command
}

func run(command *exec.Cmd) error {
	err := command.Run()
	if exit := new(exec.ExitError); errors.As(err, &exit) && exit.Exited() {
		return ErrReported
	}
	return err
}

// passOn leaves to clang what makes no code, such as -E and --version.
func (b *builder) passOn() error {
	var rest []string
	if b.stop != "" {
		rest = append(rest, b.stop)
	}
	if b.output != "" {
		rest = append(rest, "-o", b.output)
	}
	for _, in := range b.inputs {
		rest = append(rest, "-x", cmp.Or(in.language, "none"), in.name)
	}
	return run(b.clangCommand(b.reading, b.compiling, rest))
}

func (b *builder) compileOnly() error {
	sources := slices.DeleteFunc(b.inputs, func(in input) bool { return in.language == "" })
	if b.output != "" && len(sources) > 1 {
		return fmt.Errorf("with %s, -o can name the output of only one source", b.stop)
	}
	for _, source := range sources {
		output := cmp.Or(b.output, withExtension(filepath.Base(source.name), map[string]string{"-S": ".s", "-c": ".o"}[b.stop]))
		if err := b.compile(source, b.stop, output, output); err != nil {
			return err
		}
	}
	return nil
}

func withExtension(name, extension string) string {
	return strings.TrimSuffix(name, filepath.Ext(name)) + extension
}

// compile gathers a source with its headers, widens its longs, and compiles that. Macros stay unexpanded in between, so
// that clang warns of the same things as ever. A list of dependencies is for the target.
func (b *builder) compile(source input, stop, output, target string) error {
	given := func(prefixes ...string) bool {
		return slices.ContainsFunc(b.reading, func(flag string) bool { return slices.Contains(prefixes, flag[:min(len(flag), 3)]) })
	}
	gather := []string{"-E", "-frewrite-includes", "-w", "-x", source.language, source.name}
	if given("-MD", "-MM") && !given("-MF") {
		gather = append(gather, "-MF", withExtension(target, ".d"))
	}
	if given("-MD", "-MM") && !given("-MT", "-MQ") {
		gather = append(gather, "-MQ", target)
	}
	var whole, messages bytes.Buffer
	command := b.clangCommand(b.reading, b.compiling, gather)
	command.Stdout = &whole
	if err := run(command); err != nil {
		return err
	}
	command = b.clangCommand(b.compiling, []string{"-gdwarf-4", "-gline-tables-only", "-fno-exceptions", stop, "-x", source.language, "-", "-o", output})
	command.Stdin, command.Stderr = bytes.NewReader(widenLong(whole.Bytes())), io.MultiWriter(b.stderr, &messages)
	err := run(command)
	if text := messages.String(); err != nil && (strings.Contains(text, "inline asm") || strings.Contains(text, "in asm")) {
		return fmt.Errorf("%s has DPU assembly, which hpcsim cannot run: write it in C, with <built_ins.h> for single instructions", source.name)
	}
	return err
}

// compileOwn compiles a folder of the SDK's own sources, and returns the objects in the order of their names. They have
// no lines, so a fault in them names the user's call.
func (b *builder) compileOwn(folder string, flags []string) (objects []string, err error) {
	entries, err := sources.ReadDir(folder)
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) == ".c" {
			flags = append(flags, filepath.Join(b.home, folder, entry.Name()))
			objects = append(objects, filepath.Join(b.scratch, withExtension(entry.Name(), ".o")))
		}
	}
	command := b.clangCommand([]string{"-O2", "-fno-builtin", "-c"}, flags)
	command.Dir = b.scratch
	return objects, cmp.Or(err, run(command))
}

func (b *builder) link() error {
	var objects []string
	for i, in := range b.inputs {
		object := in.name
		if in.language != "" {
			object = filepath.Join(b.scratch, fmt.Sprintf("%d-%s.o", i, filepath.Base(in.name)))
			if err := b.compile(in, "-c", object, b.output); err != nil {
				return err
			}
		}
		objects = append(objects, object)
	}
	ends, err := b.compileOwn("layout", b.layoutFlags())
	if err != nil {
		return err
	}
	var messages bytes.Buffer
	linkWith := func(library []string) error {
		messages.Reset()
		routines := "--allow-undefined-file=" + filepath.Join(b.home, "layout", "routines.txt")
		command := exec.CommandContext(b.ctx, b.linker, slices.Concat(linkerFlags, []string{routines, "-o", b.output}, ends[:1], objects, library, ends[1:])...)
		command.Stderr = &messages
		return run(command)
	}
	defer messages.WriteTo(b.stderr)
	// Most kernels need nothing from the library, which takes longer to compile than they do.
	if err := linkWith(nil); err == nil || !strings.Contains(messages.String(), "undefined symbol") {
		return err
	}
	library, err := b.compileOwn("library", nil)
	if err != nil {
		return err
	}
	return linkWith(library)
}
