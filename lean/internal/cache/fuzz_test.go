package cache

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzOnlyCommentsAreLeftOutOfTheHash(f *testing.F) {
	f.Add("theorem t : 1 = 1 := by -- c\n  /- a /- b -/ -/ rfl", "exact \"--\"")
	f.Add("/-- d -/\nlemma «a b» := x/-y", "")
	f.Fuzz(func(t *testing.T, code, more string) {
		require.Equal(t, HashTokens(code), HashTokens("-- a\n/- b -/\n\n"+code))
		// Code that holds no comment counts wherever it is put.
		if !strings.Contains(more, "-") && strings.Trim(more, " \n") != "" {
			require.NotEqual(t, HashTokens(code), HashTokens(code+"\n"+more))
			require.NotEqual(t, HashTokens(code), HashTokens(more+"\n"+code))
		}
	})
}
