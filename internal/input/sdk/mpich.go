package sdk

import (
	"fmt"
	"regexp"
	"strings"
)

var laterSyntax = regexp.MustCompile(`(?m)^LATER \w+ (MPIX?_\w+)\(`)

func laterFunctions(code string) (names []string) {
	for _, match := range laterSyntax.FindAllStringSubmatch(code, -1) {
		names = append(names, match[1])
	}
	return names
}

// mpichExtras returns the C code and the linker script of what MPICH has beyond the runtime. Only binaries get it,
// so that a build system never finds a function that is there just to let a binary load.
func mpichExtras() (code, aliases string) {
	var text, script strings.Builder
	text.WriteString("#include \"mpich/later.c\"\n#include \"mpich/absent.c\"\n" + largeCountForms())
	defined := map[string]bool{}
	for _, f := range functions() {
		defined[f.name] = true
	}
	for _, name := range laterFunctions(source("mpich/later.c") + text.String()) {
		defined[name] = true
		fmt.Fprintf(&script, "P%[1]s = %[1]s;\n", name)
	}
	for line := range strings.Lines(source("mpich/absent.txt")) {
		prefix, names, _ := strings.Cut(line, ":")
		if strings.HasPrefix(line, "#") {
			continue
		}
		for name := range strings.FieldsSeq(names) {
			name, hasLargeForm := strings.CutSuffix(prefix+name, "*")
			stub := "absent_" + name
			fmt.Fprintf(&text, "ABSENT void %s(void) { hpcsim_lacks(%q); }\n", stub, name)
			if !defined[name] {
				fmt.Fprintf(&script, "%[1]s = %[2]s; P%[1]s = %[2]s; %[3]s = %[2]s;\n", name, stub, fortranSymbol(name))
			}
			if hasLargeForm && !defined[name+"_c"] {
				fmt.Fprintf(&script, "%[1]s_c = %[2]s; P%[1]s_c = %[2]s;\n", name, stub)
			}
		}
	}
	return text.String(), script.String()
}
