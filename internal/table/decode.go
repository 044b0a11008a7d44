package table

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/proofassay/assay/internal/limit"
)

// decoder parses JSON. Unlike encoding/json it accepts the NaN and Infinity that Python writes,
// can keep the order of keys, refuses a repeated key instead of losing a value, and says in which
// field an error lies.
type decoder struct {
	text    string
	at      int
	ordered bool
	// valid says that all the text is UTF-8, so that no string need be checked.
	valid  bool
	values int
}

// syntaxError is a fault at a byte of the text, inside the named field if any.
type syntaxError struct {
	at    int
	field string
	what  string
}

func (e *syntaxError) Error() string {
	if e.field == "" {
		return e.what
	}
	return fmt.Sprintf("field %.80q: %s", e.field, e.what)
}

// decode parses one value. Objects come as [object] if ordered, else as maps.
func decode(text string, ordered bool) (any, *syntaxError) {
	d := decoder{text: text, ordered: ordered, valid: utf8.ValidString(text)}
	value, err := d.value(0)
	if err != nil {
		return nil, err
	}
	if d.next(); d.at < len(text) {
		return nil, d.expected("the end of the row")
	}
	return value, nil
}

func (d *decoder) fail(format string, args ...any) *syntaxError {
	return &syntaxError{at: d.at, what: fmt.Sprintf(format, args...)}
}

func (d *decoder) expected(what string) *syntaxError {
	if d.at >= len(d.text) {
		return d.fail("the JSON is cut short: expected %s", what)
	}
	found, _, _ := strings.Cut(d.text[d.at:], "\n")
	return d.fail("not valid JSON: expected %s, found %.20q", what, found)
}

// next skips white space and returns the byte after it, or 0 at the end.
func (d *decoder) next() byte {
	for ; d.at < len(d.text); d.at++ {
		if c := d.text[d.at]; c != ' ' && c != '\n' && c != '\r' && c != '\t' {
			return c
		}
	}
	return 0
}

func (d *decoder) skip(word string) bool {
	found := strings.HasPrefix(d.text[d.at:], word)
	if found {
		d.at += len(word)
	}
	return found
}

func (d *decoder) value(depth int) (any, *syntaxError) {
	if depth > limit.Depth {
		return nil, d.fail("%v", limit.ErrTooDeep)
	}
	if d.values++; d.values > limit.Values {
		return nil, d.fail("%v", limit.ErrTooManyValues)
	}
	switch c := d.next(); {
	case c == '"':
		return d.string()
	case c == '{':
		return d.object(depth)
	case c == '[':
		return d.list(depth)
	case '0' <= c && c <= '9':
		return d.number()
	case d.skip("null"):
		return nil, nil
	case d.skip("true"):
		return true, nil
	case d.skip("false"):
		return false, nil
	}
	start := d.at
	if d.skip("NaN") || d.skip("Infinity") || d.skip("-Infinity") {
		return nonFinite(d.text[start:d.at], d.ordered), nil
	}
	return d.number()
}

func (d *decoder) number() (any, *syntaxError) {
	start := d.at
	for d.at < len(d.text) && strings.IndexByte("0123456789+-.eE", d.text[d.at]) >= 0 {
		d.at++
	}
	if number := d.text[start:d.at]; isNumber(number) {
		return json.Number(number), nil
	}
	d.at = start
	return nil, d.expected("a value")
}

// nonFinite returns "NaN", "Infinity" or "-Infinity" as an [object] holds it, or as [Row.Values] does.
func nonFinite(word string, ordered bool) any {
	switch {
	case ordered:
		return json.Number(word)
	case word == "NaN":
		return nil
	}
	return word
}

func isNumber(text string) bool {
	digits := strings.TrimPrefix(text, "-")
	if digits == "" || digits[0] < '0' || digits[0] > '9' {
		return false
	}
	for i := range len(digits) {
		if digits[i] < '0' || digits[i] > '9' {
			return json.Valid([]byte(text))
		}
	}
	return digits[0] != '0' || len(digits) == 1
}

func (d *decoder) list(depth int) (any, *syntaxError) {
	d.at++
	items := []any{}
	for d.next() != ']' {
		if len(items) > 0 && !d.skip(",") {
			return nil, d.expected(`"," or "]"`)
		}
		item, err := d.value(depth + 1)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	d.at++
	return items, nil
}

func (d *decoder) object(depth int) (any, *syntaxError) {
	d.at++
	d.values += limit.ObjectValues - 1
	members := object{}
	var values map[string]any
	if !d.ordered {
		values = map[string]any{}
	}
	for n := 0; d.next() != '}'; n++ {
		if n > 0 && !d.skip(",") {
			return nil, d.expected(`"," or "}"`)
		}
		m, err := d.member(depth)
		if err != nil {
			return nil, err
		}
		if d.ordered {
			members = append(members, m)
		} else if values[m.key] = m.value; len(values) <= n {
			return nil, d.fail("the key %.80q comes twice", m.key)
		}
	}
	d.at++
	if d.ordered {
		return members, nil
	}
	return values, nil
}

func (d *decoder) member(depth int) (m member, err *syntaxError) {
	if d.next() != '"' {
		return m, d.expected("a key in double quotes")
	}
	if m.key, err = d.string(); err != nil {
		return m, err
	}
	if d.next(); !d.skip(":") {
		return m, d.expected(`":"`)
	}
	if m.value, err = d.value(depth + 1); err != nil {
		err.field = strings.TrimSuffix(m.key+"."+err.field, ".")
	}
	return m, err
}

func (d *decoder) string() (string, *syntaxError) {
	d.at++
	var out strings.Builder
	for quote := -1; ; {
		if quote < d.at {
			n := strings.IndexByte(d.text[d.at:], '"')
			if n < 0 {
				return "", d.fail("the JSON is cut short: a string is not closed on its line")
			}
			quote = d.at + n
		}
		plain := d.text[d.at:quote]
		backslash := strings.IndexByte(plain, '\\')
		escaped := backslash >= 0
		if escaped {
			out.Grow(len(plain))
			plain = plain[:backslash]
		}
		if !d.valid && !utf8.ValidString(plain) {
			return "", d.fail("the text is not UTF-8: save the file as UTF-8")
		}
		d.at += len(plain) + 1
		if !escaped && out.Len() == 0 {
			return plain, nil
		}
		out.WriteString(plain)
		if !escaped {
			return out.String(), nil
		}
		r, err := d.escape()
		if err != nil {
			return "", err
		}
		out.WriteRune(r)
	}
}

// escape reads what follows a backslash. Half a surrogate pair is written as U+FFFD.
func (d *decoder) escape() (rune, *syntaxError) {
	if i := strings.IndexByte(`\n"t/rbf`, d.text[d.at]); i >= 0 {
		d.at++
		return rune("\\\n\"\t/\r\b\f"[i]), nil
	}
	r, ok := codeUnit(d.text[d.at-1:])
	if !ok {
		return 0, d.fail(`not valid JSON: a backslash before %.6q must be written \\`, d.text[d.at:])
	}
	d.at += len("u0000")
	if utf16.IsSurrogate(r) {
		if low, ok := codeUnit(d.text[d.at:]); ok && utf16.DecodeRune(r, low) != utf8.RuneError {
			d.at += len(`\u0000`)
			return utf16.DecodeRune(r, low), nil
		}
	}
	return r, nil
}

func codeUnit(text string) (rune, bool) {
	if len(text) < len(`\u0000`) || text[:2] != `\u` {
		return 0, false
	}
	n, err := strconv.ParseUint(text[2:6], 16, 16)
	return rune(n), err == nil
}
