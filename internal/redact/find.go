package redact

import (
	"encoding/base64"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
)

var (
	// sureName is narrow, since eos_token and answer_key are settings like any other.
	sureName = regexp.MustCompile(`(?i)(^|[-_.])(secret|password|authorization|(api|access|auth|secret|private|session|bearer|hf|hub)[-_]?(key|token))$|(^|\.)token$`)
	// likelyName is enough for a variable of the environment.
	likelyName = regexp.MustCompile(`(?i)(^|[-_])(key|apikey|token|secret|password)([-_]|$)`)

	namedValue = regexp.MustCompile(`^(?:--?([\w.-]+)(?:=|\s+)|([\w.-]+)\\?["']?[=:]\s*)(?:\\?"([^"\\]*)|'([^']*)|([^\s'"]+))`)
	wordStart  = regexp.MustCompile(`[\w.-]+`)
	webAddress = regexp.MustCompile(`(?i)https?://[^\s'"]+`)
)

// IsName reports whether a setting of this name holds a key.
func IsName(name string) bool { return sureName.MatchString(name) }

// InURL returns the user, the password and the query's values of an address, as they are sent.
func InURL(address string) Secrets {
	u, err := url.Parse(strings.TrimSpace(address))
	if err != nil {
		return nil
	}
	var found Secrets
	if u.User != nil {
		password, _ := u.User.Password()
		found = Secrets{password, u.User.Username(), base64.StdEncoding.EncodeToString([]byte(u.User.Username() + ":" + password))}
	}
	for name, values := range u.Query() {
		if found = append(found, values...); values[0] == "" {
			found = append(found, name)
		}
	}
	return found
}

// InCommand returns the keys in a command line or in JSON: what follows a name such as --api-key or
// HF_TOKEN, and the credentials of addresses.
func InCommand(command string) Secrets {
	var found Secrets
	for _, word := range wordStart.FindAllStringIndex(command, -1) {
		match := namedValue.FindStringSubmatch(command[word[0]:])
		if match == nil {
			continue
		}
		name, value := match[1]+match[2], match[3]+match[4]+match[5]
		looksLikeOne := name == strings.ToUpper(name) || len(value) >= shortestLong && strings.ContainsAny(value, "0123456789")
		if value != "" && !strings.ContainsAny(value[:1], "$-{") && !strings.EqualFold(value, "bearer") && (IsName(name) || likelyName.MatchString(name) && looksLikeOne) {
			found = append(found, value)
		}
	}
	for _, match := range bearer.FindAllStringSubmatch(command, -1) {
		found = append(found, match[1])
	}
	for _, address := range webAddress.FindAllString(command, -1) {
		found = append(found, InURL(address)...)
	}
	return found
}

var bearer = regexp.MustCompile(`(?i)\bbearer ([^\s'"\\$]+)`)

// InEnvironment returns the keys that this process's variables hold.
func InEnvironment() Secrets {
	var found Secrets
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		const shortestKey = 8 // a variable such as USE_TOKEN may hold "true"
		if namesKey(name) && len(value) >= shortestKey {
			found = append(found, value)
		}
		if webAddress.MatchString(value) {
			found = append(found, InURL(value).Long()...)
		}
	}
	return found
}

// Environ returns this process's variables without those that look as if they held a key, or hold one
// of s. Those that keep names stay, and so do the proxies.
func (s Secrets) Environ(keep ...string) []string {
	known := slices.Concat(s, InEnvironment()).Long().spellings()
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, value, _ := strings.Cut(variable, "=")
		if slices.Contains(keep, name) || strings.HasSuffix(strings.ToUpper(name), "_PROXY") {
			return false
		}
		return namesKey(name) || hide(value, known) != value ||
			slices.ContainsFunc(webAddress.FindAllString(value, -1), func(address string) bool { return URL(address) != address })
	})
}

var notAKey = regexp.MustCompile(`^GIT_CONFIG_KEY_|_(PATH|FILE|DIR)$`)

func namesKey(variable string) bool {
	return likelyName.MatchString(variable) && !notAKey.MatchString(variable)
}
