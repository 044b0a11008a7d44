package schema

import (
	"regexp"
	"slices"
	"strings"

	"github.com/proofassay/assay/internal/redact"
)

// Secrets returns the keys that the settings hold, wherever they are.
func Secrets(target any) redact.Secrets {
	var found redact.Secrets
	for _, key := range Keys(target) {
		switch value := key.Value.Interface().(type) {
		case map[string]any:
			found = append(found, redact.InObject(value)...)
		case []string:
			for _, text := range value {
				found = append(found, key.secretsIn(text)...)
			}
		case string:
			found = append(found, key.secretsIn(value)...)
		}
	}
	return found
}

// HoldsSecret reports whether a value of the key, as it is typed, must stay out of files.
func (k Key) HoldsSecret(text string) bool {
	if k.isCode() || k.IsOpen() {
		return len(redact.InCommand(text)) > 0 || redact.InEnvironment().Hide(text) != text
	}
	return k.IsSecret() || k.redact(text) != text
}

// IsSecret reports whether the whole value must stay out of files and logs.
func (k Key) IsSecret() bool { return k.Tag.Get("secret") == "true" }

// isCode reports whether the value is a command or JSON, with keys anywhere in it.
func (k Key) isCode() bool {
	return slices.Contains([]string{"command", "args"}, k.Name[strings.LastIndex(k.Name, ".")+1:])
}

var webAddress = regexp.MustCompile(`(?i)^https?://\S*$`)

// isAddress is true of a key whose name ends in "url" however its value is spelt.
func (k Key) isAddress(text string) bool {
	return strings.HasSuffix(k.Name, "url") || webAddress.MatchString(text)
}

func (k Key) secretsIn(text string) redact.Secrets {
	switch {
	case k.isCode():
		return redact.InCommand(text)
	case k.IsSecret():
		return redact.Secrets{text}
	case k.isAddress(text):
		return redact.InURL(text)
	}
	return nil
}

// redact returns one of the key's values in a form that is safe to store.
func (k Key) redact(text string) string {
	switch {
	case k.isCode():
		return append(redact.InCommand(text), redact.InEnvironment()...).Hide(text)
	case k.isAddress(text):
		return redact.URL(text)
	}
	return text
}
