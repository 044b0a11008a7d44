package hub

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzRefsStayInTheCache(f *testing.F) {
	for _, seed := range []string{"hf://a/b", "hf://datasets/a.b/c-d@refs/pr/1/data/*.parquet", "hf://a/b@v%2F1/x", "hf://a/b@./x"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		ref, err := ParseRef(text)
		if err != nil {
			return
		}
		c := &Client{cache: "/cache"}
		require.Equal(t, "/cache", filepath.Dir(c.folder(ref)))
		require.True(t, strings.HasPrefix(c.folder(ref, "refs", ref.Revision), c.folder(ref, "refs")+"/"))
	})
}

func FuzzCardsTakeASplit(f *testing.F) {
	f.Add("Text")
	f.Add("---\nconfigs:\n- config_name: default\n  data_files:\n  - split: train\n    path: [a/*, b]\n  - c\n- old\ndataset_info: {config_name: x}\n---\nText")
	f.Fuzz(func(t *testing.T, text string) {
		card, err := Card(text).with(DefaultConfig, "test", "data/test-*")
		if err != nil {
			require.ErrorContains(t, err, cardName)
			return
		}
		declared, err := card.Configs()
		require.NoError(t, err)
		require.True(t, slices.ContainsFunc(declared, func(c Config) bool {
			return c.Name == DefaultConfig && slices.Contains(c.Files, SplitFiles{"test", "data/test-*"})
		}))
	})
}
