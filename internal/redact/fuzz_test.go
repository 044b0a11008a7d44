package redact

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzKeysAreHiddenHoweverTheTextIsCut(f *testing.F) {
	f.Add("run --api-key=KEY https://me:KEY@h/v1?k=KEY\nKEYKEY", uint8(3))
	f.Fuzz(func(t *testing.T, text string, size uint8) {
		const key = "sk-7f3a9c1e5b"
		require.NotContains(t, URL("https://h/v1?"+text+key), key)
		require.Contains(t, InCommand("serve --api-key "+key+" "+text), key)

		text = strings.ReplaceAll(text, "KEY", key)
		var out strings.Builder
		w := Secrets{key}.Writer(&out)
		for rest := text; rest != ""; {
			n := min(len(rest), int(size)+1)
			_, err := w.Write([]byte(rest[:n]))
			require.NoError(t, err)
			rest = rest[n:]
		}
		require.NoError(t, w.Close())
		require.Equal(t, Secrets{key}.Hide(text), out.String())
		require.NotContains(t, out.String(), key)
	})
}
