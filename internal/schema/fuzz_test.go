package schema_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/proofassay/assay/configs"
	"github.com/proofassay/assay/internal/schema"
)

// Whatever settings a file can give, a run must be able to store them and to resume under them.
func FuzzSettingsSurviveARun(f *testing.F) {
	for _, seed := range []string{
		"model: m\nsamples: 1_000\nsampling:\n  top_k: 20\n  stop: [a, 'b']\n  x: {y: 1.0}\n",
		`{"endpoint": {"base_url": ["http://u:p@h/v1?k=1"]}, "lean.memory_mb": 64, "data": {"where": null}}`,
		"prompt:\n  system: &s |\n    Be brief.\n  template: *s\nsampling.a.b: !!str 1\n",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		cfg, restored := configs.Default(), configs.Default()
		document, err := schema.Parse("x.yaml", text)
		if err == nil {
			err = document.Apply(cfg)
		}
		if err != nil {
			require.ErrorContains(t, err, "x.yaml")
			return
		}
		stored, err := json.Marshal(schema.Snapshot(cfg))
		require.NoError(t, err)
		require.NoError(t, schema.Restore(restored, stored))
		require.Empty(t, schema.Diff(restored, cfg))
	})
}
