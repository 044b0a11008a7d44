package hub

import (
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/proofassay/assay/internal/testkit"
)

// damageCopies changes one digit in each cached copy of the large file.
func damageCopies(t *testing.T, cache string) {
	damaged := 0
	require.NoError(t, filepath.WalkDir(cache, func(path string, entry fs.DirEntry, err error) error {
		if text, _ := os.ReadFile(path); err != nil || !entry.Type().IsRegular() || string(text) != large {
			return err
		}
		damaged++
		return os.WriteFile(path, []byte("9"+large[1:]), 0o666)
	}))
	require.Positive(t, damaged)
}

func TestADamagedCopyIsNeverUsed(t *testing.T) {
	testkit.NewHub(t).Put("a/b", map[string]string{"z.jsonl": large, "z.parquet": large})
	for _, name := range []string{"z.jsonl", "z.parquet"} {
		mustGet(t, "hf://a/b", name)
		damageCopies(t, os.Getenv("HF_HUB_CACHE"))
		t.Setenv("HF_HUB_OFFLINE", "1")
		for _, listings := range []string{os.Getenv("ASSAY_CACHE"), t.TempDir()} {
			t.Setenv("ASSAY_CACHE", listings)
			_, err := get(t, "hf://a/b", name)
			assert.ErrorContains(t, err, "HF_HUB_OFFLINE")
		}
		t.Setenv("HF_HUB_OFFLINE", "0")
		assert.Equal(t, large, mustGet(t, "hf://a/b", name))
	}

	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, large) }))
	defer server.Close()
	for range 2 {
		path, sum, err := hasty().FetchURL(t.Context(), server.URL+"/rows.csv", "")
		require.NoError(t, err)
		require.NoError(t, checkBlob(path, sum, 0))
		damageCopies(t, os.Getenv("ASSAY_CACHE"))
	}
}
