package assay_test

import (
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/proofassay/assay/internal/testkit"
)

func TestPromisedGoNames(t *testing.T) {
	api := surface{names: map[*types.TypeName]string{}}
	objects := exportedObjects(t)
	for _, object := range objects {
		if named, ok := types.Unalias(object.Type()).(*types.Named); ok && isAlias(object) && api.names[named.Obj()] == "" {
			api.names[named.Obj()] = qualified(object)
		}
	}
	for _, object := range objects {
		api.add(object)
	}
	for _, line := range api.lines {
		assert.NotContains(t, line, "/internal/", "a caller cannot name this type")
	}
	testkit.Promised(t, "go", api.lines)
}

// exportedObjects lists the names of every package that another module can import.
func exportedObjects(t *testing.T) (objects []types.Object) {
	listing, err := exec.Command("go", "list", "-export", "-deps", "-f", "{{.ImportPath}} {{.Name}} {{.Export}}", "./...").Output()
	require.NoError(t, err)
	compiled := map[string]string{}
	var public []string
	for line := range strings.Lines(string(listing)) {
		fields := strings.SplitN(strings.TrimSuffix(line, "\n"), " ", 3)
		compiled[fields[0]] = fields[2]
		if strings.HasPrefix(fields[0], module) && !strings.Contains(fields[0], "/internal/") && fields[1] != "main" {
			public = append(public, fields[0])
		}
	}
	slices.Sort(public)
	loader := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(compiled[path]) })
	for _, path := range public {
		pkg, err := loader.Import(path)
		require.NoError(t, err)
		for _, name := range pkg.Scope().Names() {
			if token.IsExported(name) {
				objects = append(objects, pkg.Scope().Lookup(name))
			}
		}
	}
	return objects
}

// surface writes one line for each thing on which a caller can depend.
type surface struct {
	// names gives an internal type the name of its public alias.
	names map[*types.TypeName]string
	lines []string
}

func (s *surface) printf(format string, args ...any) {
	s.lines = append(s.lines, fmt.Sprintf(format, args...))
}

func (s *surface) add(object types.Object) {
	name := qualified(object)
	switch object := object.(type) {
	case *types.Const:
		s.printf("%s const %s = %s", name, s.spell(object.Type()), object.Val())
	case *types.TypeName:
		s.addType(name, object.Type())
	default:
		s.printf("%s %s", name, s.spell(object.Type()))
	}
}

func (s *surface) addType(name string, named types.Type) {
	for method := range types.NewMethodSet(types.NewPointer(named)).Methods() {
		if method.Obj().Exported() {
			s.printf("%s.%s method %s", name, method.Obj().Name(), s.spell(method.Type()))
		}
	}
	switch shape := named.Underlying().(type) {
	case *types.Struct:
		s.printf("%s struct", name)
		for field := range shape.Fields() {
			if field.Exported() {
				s.printf("%s.%s %s", name, field.Name(), s.spell(field.Type()))
			}
		}
	case *types.Interface:
		// One line, because a further method would break those who implement it.
		var methods []string
		for method := range shape.Methods() {
			methods = append(methods, method.Name()+" "+s.spell(method.Type()))
		}
		s.printf("%s interface { %s }", name, strings.Join(methods, "; "))
	default:
		s.printf("%s type %s", name, s.spell(shape))
	}
}

// spell leaves out the names of parameters, which may change.
func (s *surface) spell(of types.Type) string {
	switch of := types.Unalias(of).(type) {
	case *types.Signature:
		params := s.spellAll(of.Params())
		if of.Variadic() {
			params += "..."
		}
		return strings.TrimSuffix(fmt.Sprintf("func(%s) (%s)", params, s.spellAll(of.Results())), " ()")
	case *types.Pointer:
		return "*" + s.spell(of.Elem())
	case *types.Slice:
		return "[]" + s.spell(of.Elem())
	case *types.Named:
		if alias := s.names[of.Obj()]; alias != "" {
			return alias
		}
	}
	return types.TypeString(of, func(pkg *types.Package) string {
		if strings.Contains(pkg.Path(), "/internal/") {
			return pkg.Path()
		}
		return pkg.Name()
	})
}

func (s *surface) spellAll(tuple *types.Tuple) string {
	var spelt []string
	for variable := range tuple.Variables() {
		spelt = append(spelt, s.spell(variable.Type()))
	}
	return strings.Join(spelt, ", ")
}

func qualified(object types.Object) string { return object.Pkg().Name() + "." + object.Name() }

func isAlias(object types.Object) bool {
	name, ok := object.(*types.TypeName)
	return ok && name.IsAlias()
}
