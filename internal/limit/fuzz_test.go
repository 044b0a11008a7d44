package limit

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzDepthIsThatOfTheDecoder(f *testing.F) {
	f.Add(`{"a\\": ["]\"[", {}], "b": 1}`)
	f.Fuzz(func(t *testing.T, text string) {
		if !json.Valid([]byte(text)) {
			_ = JSON(text) // it must not panic
			return
		}
		depth, deepest := 0, 0
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
			switch token {
			case json.Delim('['), json.Delim('{'):
				depth++
			case json.Delim(']'), json.Delim('}'):
				depth--
			}
			deepest = max(deepest, depth)
		}
		full := strings.Repeat("[", max(0, Depth-deepest)) + text
		require.Equal(t, deepest <= Depth, JSON(full) == nil)
		require.Equal(t, ErrTooDeep, JSON("["+full))
	})
}
