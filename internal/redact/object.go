package redact

import "strings"

// InObject returns the texts that stand under a name such as api_key, at any depth of decoded JSON.
func InObject(value any) (found Secrets) {
	switch value := value.(type) {
	case map[string]any:
		for name, inner := range value {
			if key, ok := keyIn(name, inner); ok {
				found = append(found, strings.TrimPrefix(key, "Bearer "))
			}
			found = append(found, InObject(inner)...)
		}
	case []any:
		for _, inner := range value {
			found = append(found, InObject(inner)...)
		}
	}
	return found
}

// keyIn takes only text for a key, since a JSON schema may well describe a field named "password".
func keyIn(name string, value any) (string, bool) {
	text, isText := value.(string)
	return text, isText && IsName(name)
}

// Object copies decoded JSON, without those texts.
func Object(object map[string]any) map[string]any {
	safe := map[string]any{}
	for name, value := range object {
		if _, isKey := keyIn(name, value); !isKey {
			safe[name] = without(value)
		}
	}
	return safe
}

func without(value any) any {
	switch value := value.(type) {
	case map[string]any:
		return Object(value)
	case []any:
		safe := make([]any, len(value))
		for i, inner := range value {
			safe[i] = without(inner)
		}
		return safe
	}
	return value
}
