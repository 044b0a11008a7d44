package leantext

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzSplitLosesNothing(f *testing.F) {
	f.Add("import Mathlib\r\ndef f := r#\"-/\"#", "/-- a /- b -/ -/\n@[simp] theorem t (x : ℕ) : let y := '\"'; ∀ z, {w | w < z} = s!\"{x}\" := by sorry")
	f.Add("", "-- c\nexample : «a--b» := sorry")
	f.Fuzz(func(t *testing.T, header, statement string) {
		squeezed := func(text string) string { return strings.Join(strings.Fields(text), "") }
		header, statement = strings.ToValidUTF8(header, ""), strings.ToValidUTF8(statement, "")
		parts := Split(header, statement)
		require.Equal(t, squeezed(header+statement), squeezed(parts.Header+parts.Doc+parts.Statement+parts.Rest))

		code, _ := Mask(statement)
		require.Len(t, code, len(statement))
		require.Equal(t, strings.Count(statement, "\n"), strings.Count(code, "\n"))
		require.Equal(t, Canonical(statement), Canonical("/- c -/\n"+statement))

		// No prose can end its comment early, or leave it open.
		code, _ = Mask(Comment(statement) + "x")
		require.Equal(t, "x", strings.TrimSpace(code))
	})
}
