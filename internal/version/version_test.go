package version

import (
	"os"
	"runtime/debug"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheCommitIsAssaysOwn(t *testing.T) {
	const (
		stamp   = "build\tvcs.revision=0123456789abcdef0123\n"
		fetched = module + "\tv0.1.1-0.20260102030405-ba9876543210\t\n"
		other   = "mod\texample.com/trainer\t(devel)\t\n"
	)
	for listing, want := range map[string]string{
		"mod\t" + module + "\tv0.1.0\t\n" + stamp:                                "+0123456789ab",
		"mod\t" + module + "\tv0.1.0\t\n" + stamp + "build\tvcs.modified=true\n": "+0123456789ab.modified",
		"mod\t" + module + "\t(devel)\t\n":                                       "",
		"mod\t" + fetched:                                                        "+ba9876543210",
		other + "dep\t" + fetched + stamp:                                        "+ba9876543210",
		other + "dep\t" + fetched + "=>\t../assay\t(devel)\t\n" + stamp:          "",
	} {
		info, err := debug.ParseBuildInfo(listing)
		require.NoError(t, err)
		assert.Equal(t, Release+want, describe(info), listing)
	}
}

func TestThePythonPackageHasTheSameVersion(t *testing.T) {
	project, err := os.ReadFile("../../python/pyproject.toml")
	require.NoError(t, err)
	assert.Contains(t, string(project), "\nversion = \""+Release+"\"\n")
}
