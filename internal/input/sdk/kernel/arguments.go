package kernel

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A request is a command line of UPMEM's compiler, sorted by the step that needs each part.
type request struct {
	// inputs are sources, objects and libraries, in the order of linking.
	inputs []input
	output string
	// stop is the flag that ends the work before linking, if there is one.
	stop string
	// reading is for the step that gathers a source with its headers, and compiling for that and the next.
	reading, compiling []string
	// macros are the values of -D by name.
	macros map[string]string
}

// An input is for the linker unless it has a language.
type input struct{ name, language string }

var (
	takesNextWord = regexp.MustCompile(`^(-[oIDULlx]|-M[FTQ]|-i(nclude|macros|system|quote|dirafter)|-X(clang|linker)|-mllvm|-target|--param)$`)
	forReading    = regexp.MustCompile(`^(-I|-M|-i(nclude|macros|system|quote|dirafter)|-Wp,|-H$)`)
	// withoutMeaning choose a real DPU's code, its debugging or its linker's reports. Link-time optimisation goes too,
	// since the linker would not compile with this package's flags.
	withoutMeaning = regexp.MustCompile(`^(--?target|-mcpu=|-march=|-pg$|-g|-s$|-f(no-)?(lto|stack-size-section|stack-usage|pic|PIC|common)|-fuse-ld=|-static$|-nostd(lib|inc)$|-save-temps)`)
	linkersMacro   = regexp.MustCompile(`\b((?:NR_TASKLETS|STACK_SIZE_\w+)=[^,]+)`)
	languages      = map[string]string{".c": "c", ".i": "c", ".cc": "c++", ".cpp": "c++", ".cxx": "c++", ".s": "assembler", ".S": "assembler"}
)

func parse(arguments []string) (*request, error) {
	r, language := &request{macros: map[string]string{}}, ""
	for len(arguments) > 0 {
		words := arguments[:1]
		if takesNextWord.MatchString(words[0]) {
			if len(arguments) < 2 {
				return nil, fmt.Errorf("%s needs a value after it", words[0])
			}
			words = arguments[:2]
		}
		arguments = arguments[len(words):]
		switch whole := strings.Join(words, ""); {
		case !strings.HasPrefix(whole, "-"):
			in := input{whole, language}
			if language == "" || language == "none" {
				in.language = languages[filepath.Ext(whole)]
			}
			if strings.HasPrefix(in.language, "assembler") {
				return nil, fmt.Errorf("%s is DPU assembly, which hpcsim cannot run: write it in C, with <built_ins.h> for single instructions", whole)
			}
			r.inputs = append(r.inputs, in)
		case slices.Contains([]string{"-E", "-M", "-MM", "-fsyntax-only", "-S", "-c"}, whole):
			if r.stop == "" || r.stop == "-c" {
				r.stop = whole
			}
		case strings.HasPrefix(whole, "-o"):
			r.output = whole[2:]
		case strings.HasPrefix(whole, "-x"):
			language = whole[2:]
		case strings.HasPrefix(whole, "-l"), strings.HasPrefix(whole, "-L"):
			r.inputs = append(r.inputs, input{name: whole})
		case strings.HasPrefix(whole, "-D"):
			r.define(whole[2:])
		case strings.HasPrefix(whole, "-Wl,"), words[0] == "-Xlinker":
			for _, definition := range linkersMacro.FindAllString(words[len(words)-1], -1) {
				r.define(definition)
			}
		case forReading.MatchString(whole):
			r.reading = append(r.reading, words...)
		case !withoutMeaning.MatchString(whole):
			r.compiling = append(r.compiling, words...)
		}
	}
	if _, given := r.macros["NR_TASKLETS"]; !given {
		r.compiling = slices.Insert(r.compiling, 0, "-DNR_TASKLETS=1")
		r.macros["NR_TASKLETS"] = "1"
	}
	return r, nil
}

func (r *request) define(definition string) {
	name, value, _ := strings.Cut(definition, "=")
	r.macros[name] = value
	r.compiling = append(r.compiling, "-D"+string(widenLong([]byte(definition))))
}

// layoutFlags tell layout/first.c of the tasklets and their stacks.
func (r *request) layoutFlags() []string {
	const mostTasklets = 24
	flags, sizes := []string{"-DNR_TASKLETS=" + r.macros["NR_TASKLETS"]}, make([]string, mostTasklets)
	for id := range sizes {
		sizes[id] = "0"
		for _, name := range []string{"STACK_SIZE_DEFAULT", fmt.Sprint("STACK_SIZE_TASKLET_", id)} {
			if value, given := r.macros[name]; given {
				sizes[id] = value
			}
		}
	}
	return append(flags, "-DSTACK_SIZES="+strings.Join(sizes, ","))
}
