package repo

import (
	"fmt"
	"go/constant"
	"go/format"
	"go/types"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/require"
)

// declarations writes what a user's program can reach of hpcsim as Go without bodies: the exported names of the public
// packages, and the unexported and internal types that those expose. Unlike export data, any later Go can read it.
func declarations(t *testing.T, m module) *txtar.Archive {
	files := declarationFiles{}
	for _, p := range m.public {
		for _, name := range p.Scope().Names() {
			if object := p.Scope().Lookup(name); object.Exported() {
				files.declare(object)
			}
		}
	}
	archive := new(txtar.Archive)
	for _, path := range slices.Sorted(maps.Keys(files)) {
		text, err := format.Source(files[path].text())
		require.NoError(t, err, path)
		archive.Files = append(archive.Files, txtar.File{Name: path, Data: text})
	}
	return archive
}

// declarationFiles has a file for each import path.
type declarationFiles map[string]*declarationFile

type declarationFile struct {
	all      declarationFiles
	pkg      *types.Package
	imports  map[string]bool
	declared map[string]string // by name
}

func (files declarationFiles) declare(object types.Object) {
	p := object.Pkg()
	if p == nil || p.Path() != "hpcsim" && !strings.HasPrefix(p.Path(), "hpcsim/") {
		return
	} else if files[p.Path()] == nil {
		files[p.Path()] = &declarationFile{files, p, map[string]bool{}, map[string]string{}}
	}
	f := files[p.Path()]
	if _, begun := f.declared[object.Name()]; !begun {
		f.declared[object.Name()] = "" // a type may lead back to itself
		f.declared[object.Name()] = f.declaration(object)
	}
}

func (f *declarationFile) text() []byte {
	text := fmt.Appendf(nil, "package %s\n", f.pkg.Name())
	for _, path := range slices.Sorted(maps.Keys(f.imports)) {
		text = fmt.Appendf(text, "import %q\n", path)
	}
	for _, name := range slices.Sorted(maps.Keys(f.declared)) {
		text = fmt.Appendln(text, f.declared[name])
	}
	return text
}

func (f *declarationFile) declaration(object types.Object) string {
	switch object := object.(type) {
	case *types.Const:
		if basic, ok := object.Type().(*types.Basic); ok && basic.Info()&types.IsUntyped != 0 {
			return fmt.Sprintf("const %s = %s", object.Name(), literal(object))
		}
		return fmt.Sprintf("const %s %s = %s", object.Name(), f.spell(object.Type()), literal(object))
	case *types.Func:
		if object.Signature().TypeParams().Len() > 0 {
			return "func " + f.signature(object) + " {}" // the type checker insists on a body
		}
		return "func " + f.signature(object)
	case *types.TypeName:
		if alias, ok := object.Type().(*types.Alias); ok {
			return fmt.Sprintf("type %s%s = %s", object.Name(), f.typeParameters(alias.TypeParams()), f.spell(alias.Rhs()))
		}
		return f.definedType(object.Type().(*types.Named))
	}
	return fmt.Sprintf("var %s %s", object.Name(), f.spell(object.Type()))
}

func literal(c *types.Const) string {
	if c.Type() == types.Typ[types.UntypedRune] {
		code, _ := constant.Int64Val(c.Val())
		return fmt.Sprintf("%q", rune(code))
	} else if basic := c.Type().Underlying().(*types.Basic); basic.Info()&types.IsFloat != 0 {
		return constant.Num(c.Val()).ExactString() + ".0 / " + constant.Denom(c.Val()).ExactString()
	}
	return c.Val().ExactString()
}

func (f *declarationFile) signature(function *types.Func) string {
	return function.Name() + strings.TrimPrefix(f.spell(function.Type()), "func")
}

func (f *declarationFile) typeParameters(list *types.TypeParamList) string {
	if list.Len() == 0 {
		return ""
	}
	text := "["
	for parameter := range list.TypeParams() {
		text += parameter.Obj().Name() + " " + f.spell(parameter.Constraint()) + ","
	}
	return text + "]"
}

func (f *declarationFile) definedType(named *types.Named) string {
	text := "type " + named.Obj().Name() + f.typeParameters(named.TypeParams()) + " "
	if structure, ok := named.Underlying().(*types.Struct); ok {
		text += f.visibleFields(structure)
	} else {
		text += f.spell(named.Underlying())
	}
	for method := range named.Methods() {
		if method.Exported() || f.someInterfaceHas(method.Name()) {
			text += fmt.Sprintf("\nfunc (%s) %s", f.spell(method.Signature().Recv().Type()), f.signature(method))
		}
	}
	return text
}

// visibleFields keeps of the hidden fields only whether they forbid ==.
func (f *declarationFile) visibleFields(structure *types.Struct) string {
	fields, incomparable := "", ""
	for field := range structure.Fields() {
		if named, ok := types.Unalias(field.Type()).(*types.Named); ok && named.Obj().Pkg() != nil && named.Obj().Pkg().Name() == "private" {
			continue // what lies behind a door is out of a user's reach
		} else if field.Embedded() {
			fields += f.spell(field.Type()) + "\n"
		} else if field.Exported() {
			fields += field.Name() + " " + f.spell(field.Type()) + "\n"
		} else if !types.Comparable(field.Type()) {
			incomparable = "_ func()\n"
		}
	}
	return "struct {\n" + fields + incomparable + "}"
}

func (f *declarationFile) someInterfaceHas(method string) bool {
	return slices.ContainsFunc(f.pkg.Scope().Names(), func(name string) bool {
		methods, ok := f.pkg.Scope().Lookup(name).Type().Underlying().(*types.Interface)
		return ok && slices.ContainsFunc(slices.Collect(methods.Methods()), func(m *types.Func) bool { return m.Name() == method })
	})
}

// spell writes a type, and declares the types that it names.
func (f *declarationFile) spell(t types.Type) string {
	f.all.declareNamesIn(t)
	text := types.TypeString(t, func(p *types.Package) string {
		if p == f.pkg {
			return ""
		}
		f.imports[p.Path()] = true
		return p.Name()
	})
	return inventedName.ReplaceAllString(text, "")
}

// inventedName matches what the compiler calls the unnamed results of a function that ranges over an iterator.
var inventedName = regexp.MustCompile(`#\w+ `)

// A namedType is a defined type or an alias.
type namedType interface {
	Obj() *types.TypeName
	TypeArgs() *types.TypeList
}

func (files declarationFiles) declareNamesIn(t types.Type) {
	var parts []types.Type
	switch t := t.(type) {
	case namedType:
		files.declare(t.Obj())
		parts = slices.Collect(t.TypeArgs().Types())
	case *types.Map:
		parts = []types.Type{t.Key(), t.Elem()}
	case interface{ Elem() types.Type }:
		parts = []types.Type{t.Elem()}
	case *types.Struct:
		parts = typesOf(slices.Collect(t.Fields()))
	case *types.Interface:
		parts = slices.AppendSeq(typesOf(slices.Collect(t.ExplicitMethods())), t.EmbeddedTypes())
	case *types.Union:
		parts = typesOf(slices.Collect(t.Terms()))
	case *types.Signature:
		parts = typesOf(slices.AppendSeq(slices.Collect(t.Params().Variables()), t.Results().Variables()))
		for parameter := range t.TypeParams().TypeParams() {
			parts = append(parts, parameter.Constraint())
		}
	}
	for _, part := range parts {
		files.declareNamesIn(part)
	}
}

func typesOf[T interface{ Type() types.Type }](typed []T) (all []types.Type) {
	for _, each := range typed {
		all = append(all, each.Type())
	}
	return all
}
