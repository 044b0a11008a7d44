// Package redact keeps keys out of files, logs and the environments of other programs.
package redact

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"net/url"
	"slices"
	"strings"
)

const (
	mask = "***"
	// Anything shorter is no secret, and would be found all over a message.
	shortest = 4
	// Stand-ins for a key, such as "EMPTY" and "not-needed", are shorter than this.
	shortestLong = 12
)

// Secrets are values that must not be shown or stored.
type Secrets []string

// Long returns those that cannot stand in a text by chance. Only they are hidden in text that is
// scored, where hiding a common word could change a verdict.
func (s Secrets) Long() Secrets {
	return slices.DeleteFunc(slices.Clone(s), func(secret string) bool { return len(secret) < shortestLong })
}

// Hide replaces each secret in text, also where it is escaped for JSON or an address. Call it before
// shortening the text.
func (s Secrets) Hide(text string) string { return hide(text, s.spellings()) }

// HideBytes is [Secrets.Hide] for bytes. It copies them only if they hold a secret.
func (s Secrets) HideBytes(text []byte) []byte {
	for _, spelling := range s.spellings() {
		if secret := []byte(spelling); bytes.Contains(text, secret) {
			text = bytes.ReplaceAll(text, secret, []byte(mask))
		}
	}
	return text
}

func hide(text string, spellings []string) string {
	for _, spelling := range spellings {
		text = strings.ReplaceAll(text, spelling, mask)
	}
	return text
}

// spellings are longest first, since one secret may be a part of another.
func (s Secrets) spellings() []string {
	var all []string
	for _, secret := range s {
		if secret = strings.TrimSpace(secret); len(secret) >= shortest {
			quoted, _ := json.Marshal(secret) // a string always encodes
			escaped := string(quoted[1 : len(quoted)-1])
			all = append(all, secret, escaped, strings.ReplaceAll(escaped, "/", `\/`), url.QueryEscape(secret))
		}
	}
	slices.SortFunc(all, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	return slices.Compact(all)
}

// Writer hides the secrets in a stream, however it is cut into writes. It holds back what may be the
// start of one, until Close, which leaves out open.
func (s Secrets) Writer(out io.Writer) io.WriteCloser {
	return &writer{out: out, spellings: s.spellings()}
}

type writer struct {
	out       io.Writer
	spellings []string
	held      string
}

// Write never fails, so that a full disk does not end the program whose output this is.
func (w *writer) Write(chunk []byte) (int, error) {
	text := w.held + string(chunk)
	cut := w.safeEnd(text)
	w.held = text[cut:]
	if cut > 0 {
		_, _ = io.WriteString(w.out, hide(text[:cut], w.spellings))
	}
	return len(chunk), nil
}

// safeEnd returns the last place in text that cannot lie within a secret.
func (w *writer) safeEnd(text string) int {
	end := len(text)
	for moved := true; moved; {
		moved = false
		for _, spelling := range w.spellings {
			for start := max(0, end-len(spelling)+1); start < end; start++ {
				if rest := text[start:]; strings.HasPrefix(spelling, rest) || strings.HasPrefix(rest, spelling) {
					end, moved = start, true
				}
			}
		}
	}
	return end
}

func (w *writer) Close() error {
	rest := w.held
	if w.held = ""; rest == "" {
		return nil
	}
	_, err := io.WriteString(w.out, hide(rest, w.spellings))
	return err
}
