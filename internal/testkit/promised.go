package testkit

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Promised holds what the code offers to the list in testdata/promised/NAME.txt. Every line of the list
// must still be offered, and every offer must be listed. ASSAY_TEST_PROMISE adds the new ones; nothing
// removes a line.
func Promised(t testing.TB, name string, offered []string) {
	t.Helper()
	path := filepath.Join("testdata", "promised", name+".txt")
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	promised := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
	assert.Empty(t, without(promised, offered), "%s promises these to users, and they are gone", path)

	added := without(offered, promised)
	if os.Getenv("ASSAY_TEST_PROMISE") == "" {
		assert.Empty(t, added, "these are new: if they are to be kept for good, run `make promise`")
		return
	}
	all := slices.Compact(slices.Sorted(slices.Values(append(promised, added...))))
	require.NoError(t, os.WriteFile(path, []byte(strings.Join(all, "\n")+"\n"), 0o666))
}

func without(lines, others []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(others, line) })
}
