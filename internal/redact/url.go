package redact

import (
	"regexp"
	"strings"
)

// hidden is no valid host, so that nothing is ever sent to it.
const hidden = "(hidden: it may hold a password that is not escaped)"

var schemePrefix = regexp.MustCompile(`^\s*[A-Za-z][A-Za-z0-9+.-]*://`)

// URL returns an address without its user, password, query and fragment. The address need have no
// scheme, and need not be valid.
func URL(address string) string {
	scheme := schemePrefix.FindString(address)
	authority, rest := cutAny(address[len(scheme):], "/?#")
	// In me:12/34@host there is no telling a password from a port and a path.
	if strings.Contains(rest, "@") && strings.ContainsAny(authority, ":@") {
		return scheme + hidden
	}
	path, _ := cutAny(rest, "?#")
	return scheme + authority[strings.LastIndex(authority, "@")+1:] + path
}

// cutAny splits text before the first of some characters.
func cutAny(text, characters string) (before, from string) {
	if i := strings.IndexAny(text, characters); i >= 0 {
		return text[:i], text[i:]
	}
	return text, ""
}
