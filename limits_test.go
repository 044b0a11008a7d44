package assay_test

import (
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/proofassay/assay/configs"
	"github.com/proofassay/assay/internal/schema"
)

var statedLimit = regexp.MustCompile(`([\d,]+)(?: (KiB|MiB|levels))? <!-- (\S+) -->`)

func TestTheTableOfLimitsHasTheValuesOfTheCode(t *testing.T) {
	page, err := os.ReadFile("docs/limits.md")
	require.NoError(t, err)
	stated := statedLimit.FindAllStringSubmatch(string(page), -1)
	require.Len(t, stated, strings.Count(string(page), " <!-- "), "each comment follows a number")
	for _, match := range stated {
		number, err := strconv.ParseInt(strings.ReplaceAll(match[1], ",", ""), 10, 64)
		require.NoError(t, err)
		assert.Equal(t, valueOf(t, match[3]), number<<map[string]int{"KiB": 10, "MiB": 20}[match[2]], match[3])
	}
}

// valueOf returns the default of a setting, or the value of a constant named as FOLDER.NAME.
func valueOf(t *testing.T, name string) int64 {
	t.Helper()
	if key, _, err := schema.Find(schema.Keys(configs.Default()), name); err == nil {
		return key.Value.Int()
	}
	folder, name, _ := strings.Cut(name, ".")
	paths, err := filepath.Glob(folder + "/*.go")
	require.NoError(t, err)
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		require.NoError(t, err)
		for node := range ast.Preorder(file) {
			if spec, ok := node.(*ast.ValueSpec); ok && spec.Names[0].Name == name {
				result, err := types.Eval(token.NewFileSet(), nil, token.NoPos, types.ExprString(spec.Values[0]))
				require.NoError(t, err)
				value, _ := constant.Int64Val(result.Value)
				return value
			}
		}
	}
	require.FailNow(t, "there is no such constant", "%s in %s", name, folder)
	return 0
}
