package assay_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const module = "github.com/proofassay/assay/"

// A package may import only those of its own layer and of later ones.
var layers = [][]string{{"bench"}, {"cmd"}, {"eval"}, {"env"}, {"scoring"}, {"lean"}, {"configs", "datasets", "internal"}}

func TestImportsPointOneWay(t *testing.T) {
	listing, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...").Output()
	require.NoError(t, err)
	layerOf := func(path string) int {
		top, _, _ := strings.Cut(path, "/")
		layer := slices.IndexFunc(layers, func(names []string) bool { return slices.Contains(names, top) })
		require.NotEqual(t, -1, layer, "%s is in no layer", path)
		return layer
	}
	edges := 0
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		from := strings.TrimPrefix(paths[0], module)
		for _, path := range paths[1:] {
			to, ours := strings.CutPrefix(path, module)
			if !ours {
				continue
			}
			edges++
			assert.LessOrEqual(t, layerOf(from), layerOf(to), "%s imports %s", from, to)
			if strings.HasPrefix(to, "scoring/internal/") && !strings.HasPrefix(from, "scoring/internal/") {
				assert.Equal(t, "scoring/builtin", from, "only it may import %s", to)
			}
		}
	}
	assert.Positive(t, edges)
}
