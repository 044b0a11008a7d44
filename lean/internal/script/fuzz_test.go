package script

import (
	"encoding/json"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzTranscripts(f *testing.F) {
	f.Add("warning: \"x\"\n\u2028", uint8(9))
	f.Add(`@@{"event": "answer", "packages": [{}]}@@`, uint8(0))
	f.Fuzz(func(t *testing.T, text string, cut uint8) {
		_, _ = read(text, "@@") // it must not panic

		const mark = "<MARK>"
		text = strings.ReplaceAll(strings.ToValidUTF8(text, ""), "<", "")
		said, err := json.Marshal(event{Event: text})
		require.NoError(t, err)
		at := int(cut) % len(said)
		// Whatever Lean prints between the pieces of an event is no part of it.
		got, err := read(text+mark+string(said[:at])+mark+text+mark+string(said[at:])+mark+mark+text, mark)
		require.NoError(t, err)
		require.Len(t, got.events, 1)
		require.Equal(t, text, got.events[0].Event)

		unquoted, err := strconv.Unquote(literal(text)) // Go has the same escapes
		require.NoError(t, err)
		require.Equal(t, text, unquoted)
	})
}
