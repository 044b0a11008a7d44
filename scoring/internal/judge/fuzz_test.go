package judge

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzJudgements(f *testing.F) {
	for _, seed := range []string{"<think>SCORE: 0</think>```json\n{\"REASONING\": \"r\", \"SCORE\": \"1\"}\n```", "**SCORE**: 8/10.", "Final Decision: *Yes*", `{"score": true}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, b := range []brief{agreement, {scale: 10}} {
			if score, err := b.read(text, material{}); err == nil {
				require.True(t, score >= 0 && score <= 1, "%v", score)
			}
			// A judge that only quotes the reply has given no verdict.
			_, err := b.read("It says: "+disarm(text), material{original: text})
			require.Error(t, err)
		}
	})
}
