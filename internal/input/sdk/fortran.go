package sdk

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A parameter is one of a C function's. Its type has a star for each pair of brackets, and no const.
type parameter struct{ typ, name, declaration string }

var parameterSyntax = regexp.MustCompile(`^(?:const )?(\w+) (\**)(?:const )?(\w+)(\[?)`)

func (f function) parameterList() (list []parameter) {
	for text := range strings.SplitSeq(f.parameters, ",") {
		text = strings.TrimSpace(text)
		if m := parameterSyntax.FindStringSubmatch(text); m != nil {
			list = append(list, parameter{m[1] + m[2] + strings.Repeat("*", len(m[4])), m[3], text})
		}
	}
	return list
}

// A passing is the C code by which a binding hands one parameter on to the function that does the work.
type passing struct{ declaration, before, argument, after string }

// forParameter replaces each @ by a parameter's name.
func (p passing) forParameter(name string) passing {
	fill := func(text string) string { return strings.ReplaceAll(text, "@", name) }
	return passing{fill(p.declaration), fill(p.before), fill(p.argument), fill(p.after)}
}

// A binding is the C code of a function that calls another.
type binding struct{ declarations, before, arguments, after []string }

func (b *binding) add(p passing) {
	b.declarations, b.arguments = append(b.declarations, p.declaration), append(b.arguments, p.argument)
	b.before, b.after = append(b.before, p.before), append(b.after, p.after)
}

func fortranSymbol(name string) string { return strings.ToLower(name) + "_" }

// fromFortran says how an argument from Fortran, which is always an address, becomes one for C.
// Handles other than files, statuses and LOGICALs have the same form in both languages.
func fromFortran(f function, p parameter) passing {
	is := func(suffix string) bool { return strings.HasSuffix(f.name, suffix) }
	switch {
	case p.typ == "char*" && strings.HasPrefix(p.declaration, "const"):
		trimsBothEnds := !is("_name") && !is("_error_string")
		return passing{"char *@", "char c_@[@_length + 1];", fmt.Sprintf("from_fortran(c_@, @, @_length, %t)", trimsBothEnds), ""}
	case p.typ == "char*" && f.name == "MPI_Info_get":
		return passing{"char *@", "char c_@[LONGEST_STRING];", "c_@", "if (!*ierror && *flag) to_fortran(@, @_length, c_@);"}
	case p.typ == "char*":
		return passing{"char *@", "char c_@[LONGEST_STRING];", "c_@", "if (!*ierror) to_fortran(@, @_length, c_@);"}
	case p.typ == "MPI_File":
		return passing{"int *@", "", "MPI_File_f2c(*@)", ""}
	case p.typ == "MPI_File*" && is("_open"):
		return passing{"int *@", "MPI_File c_@ = MPI_FILE_NULL;", "&c_@", "*@ = MPI_File_c2f(c_@);"}
	case p.typ == "MPI_File*":
		return passing{"int *@", "MPI_File c_@ = MPI_File_f2c(*@);", "&c_@", "*@ = MPI_File_c2f(c_@);"}
	case p.typ == "MPI_Errhandler*" && is("File_create_errhandler"):
		return passing{"int *@", "", "@", "if (!*ierror) errhandler_of(*@)->takes_integers = true;"}
	case p.typ == "void*" && is("_set_attr"):
		return passing{"MPI_Aint *@", "", "(void *)*@", ""}
	case p.typ == "void*" && is("_get_attr"):
		return passing{"MPI_Aint *@", "void *c_@;", "&c_@", "if (!*ierror && *flag) *@ = fortran_attribute(c_key, c_@);"}
	case p.typ == "int" && is("_get_attr"):
		return passing{"int *@", "int c_key = c_keyval(*@);", "c_key", ""}
	case strings.HasSuffix(p.typ, "_copy_attr_function*"):
		return passing{"fortran_copy_function *@", "fortran_copy_function *c_copy = @;", "copy_in_fortran", ""}
	case strings.HasSuffix(p.typ, "_delete_attr_function*"):
		return passing{"fortran_delete_function *@", "fortran_delete_function *c_delete = @;", "delete_in_fortran", ""}
	case p.typ == "void*" && is("_create_keyval"):
		return passing{"MPI_Aint *@", "", "attribute_callbacks(c_copy, c_delete, *@, false)", ""}
	case p.typ == "int*" && (is("Waitany") || is("Testany")) && p.name != "flag":
		return passing{"int *@", "", "@", "if (*@ >= 0) ++*@;"}
	case p.name == "indices":
		return passing{"int *@", "", "@", "if (!*ierror || *ierror == MPI_ERR_IN_STATUS) for (int i = 0; i < *outcount; i++) @[i]++;"}
	case p.typ == "int*" && p.name == "flag":
		return passing{"int *@", "", "@", "*@ = *@ != 0;"}
	case p.typ == "int*" && strings.HasSuffix(p.name, "weights"):
		return passing{"int *@", "", "c_weights(@)", ""}
	case p.typ == "MPI_Status*":
		return passing{"int *@", "", "c_status(@)", ""}
	case p.typ == "void*":
		return passing{"void *@", "", "c_buffer(@)", ""}
	case strings.HasSuffix(p.typ, "*"):
		return passing{p.declaration, "", "@", ""}
	}
	return passing{p.typ + " *@", "", "*@", ""}
}

// fortranBindings is the C code of the Fortran procedures that fortran.c does not have.
func fortranBindings() string {
	written := procedures(source("mpi/fortran.c"))
	var text strings.Builder
	text.WriteString("#include \"mpi/fortran.h\"\n")
	for _, f := range functions() {
		symbol := fortranSymbol(f.name)
		if strings.HasSuffix(f.name, "_c2f") || strings.HasSuffix(f.name, "_f2c") || slices.ContainsFunc(written, func(w function) bool { return w.name == symbol }) {
			continue
		}
		var b binding
		var lengths []string
		for _, p := range f.parameterList() {
			b.add(fromFortran(f, p).forParameter(p.name))
			if p.typ == "char*" {
				lengths = append(lengths, "size_t "+p.name+"_length")
			}
		}
		declarations := slices.Concat(b.declarations, []string{"int *ierror"}, lengths)
		fmt.Fprintf(&text, "FORTRAN void %s(%s) { %s *ierror = %s(%s); %s }\n", symbol, strings.Join(declarations, ", "),
			strings.Join(b.before, " "), f.name, strings.Join(b.arguments, ", "), strings.Join(b.after, " "))
	}
	return text.String()
}

var procedureSyntax = regexp.MustCompile(`(?m)^FORTRAN (\w+) (mpi_\w+)\(([^)]*)\)`)

// procedures returns what some C code defines for Fortran.
func procedures(code string) (all []function) {
	for _, match := range procedureSyntax.FindAllStringSubmatch(code, -1) {
		all = append(all, function{match[1], match[2], match[3]})
	}
	return all
}

func allProcedures() []function { return procedures(source("mpi/fortran.c") + fortranBindings()) }

// fortranAliases gives each procedure its name for profilers, and that under -fsecond-underscore.
func fortranAliases() string {
	var text strings.Builder
	for _, p := range allProcedures() {
		fmt.Fprintf(&text, "p%[1]s = %[1]s; %[1]s_ = %[1]s; p%[1]s_ = %[1]s;\n", p.name)
	}
	return text.String()
}
