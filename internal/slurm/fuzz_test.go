package slurm

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/proofassay/assay/configs"
)

func FuzzOptionsStayOnTheirLines(f *testing.F) {
	f.Add("1-02:03:04", "64G", "gpu", "--qos=high")
	f.Add("unlimited", "", "a b", "exclusive")
	f.Fuzz(func(t *testing.T, limit, memory, partition, option string) {
		cfg := configs.Slurm{Time: limit, Mem: memory, Partition: partition, Sbatch: []string{option}}
		if Check(cfg) != nil {
			return
		}
		require.NotContains(t, limit+memory, " ")
		for _, option := range slices.Concat(workOptions(cfg), cpuOptions(cfg)) {
			name, _, _ := strings.Cut(option, "=")
			require.NotContains(t, reserved, name)
			require.False(t, strings.ContainsAny(option, "\r\n\x00"))
		}
	})
}
