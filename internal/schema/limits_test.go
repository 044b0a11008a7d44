package schema_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/proofassay/assay/configs"
	"github.com/proofassay/assay/internal/schema"
	"github.com/proofassay/assay/internal/testkit"
)

func TestConfigFilesPastALimit(t *testing.T) {
	var keys strings.Builder
	for i := range 50_000 {
		fmt.Fprintf(&keys, "k%d: 1\n", i)
	}
	for text, want := range map[string]string{
		keys.String():                                  "x.yaml: a config file may have at most 1000 keys",
		strings.Repeat("#\n", 1<<20):                   "x.yaml: it is larger than 1 MiB",
		"sampling" + strings.Repeat(".a", 100) + ": 1": "is longer than 200 bytes",
		"sampling.x: " + strings.Repeat("[", 200) + strings.Repeat("]", 200):                               "x.yaml: line 1: nested more than 100 deep",
		"name: &a " + strings.Repeat("x", 1<<16) + "\nsampling.stop: [" + strings.Repeat("*a,", 999) + "]": "with its aliases written out",
	} {
		assert.ErrorContains(t, configs.Default().ReadFile(testkit.File(t, "x.yaml", text)), want)
	}
}

func TestMaxTokensFitsTheKeyOfASample(t *testing.T) {
	cfg := configs.Default()
	cfg.Sampling.MaxTokens = 1<<31 - 1
	assert.ErrorContains(t, schema.Validate(cfg), "sampling.max_tokens: 2147483647 is above the most allowed")
}
