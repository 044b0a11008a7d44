package table

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/proofassay/assay/internal/limit"
)

// jsonText is a row that is known to be a JSON object.
type jsonText string

func (t jsonText) object() object {
	value, _ := decode(string(t), true)
	return value.(object)
}

// jsonReader cuts a stream into objects. It reads JSON Lines, objects spread over several lines
// and a list of objects alike, since files are named .json and .jsonl at random.
type jsonReader struct {
	path string
	in   *bufio.Reader
	line int
	row  []byte
	// gap counts the bytes since the last row.
	gap int
}

func readJSON(path string, in *bufio.Reader, yield func(Row) bool) error {
	r := jsonReader{path: path, in: in, line: 1}
	inList := false
	for rows := 0; ; {
		c, err := r.next()
		switch {
		case errors.Is(err, io.EOF) && inList:
			return r.fail("the JSON is cut short: the list is not closed")
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return r.fail("%w", err)
		case c == '[' && !inList && rows == 0, c == ']' && inList:
			inList = !inList
		case c == ',' && rows > 0:
		case c == '{':
			row, err := r.object(inList)
			if err != nil {
				return err
			}
			if rows++; rows == 1 && !inList && FormatOfName(path) == JSON && r.unwrap(row, yield) || !yield(row) {
				return nil
			}
		default:
			rest, _ := in.Peek(min(in.Buffered(), 80))
			found, _, _ := strings.Cut(string([]byte{c})+string(rest), "\n")
			return r.fail("a row must be a JSON object, found %.30q", found)
		}
	}
}

// The keys under which a file that is one object keeps its rows.
var wrapperKeys = []string{"data", "rows", "records", "items", "problems", "questions"}

// unwrap yields the rows in an object such as {"data": [...]}, if it is that and the whole file.
// They are numbered by position.
func (r *jsonReader) unwrap(whole Row, yield func(Row) bool) bool {
	var lists []string
	for _, key := range wrapperKeys {
		items, _ := whole.Values[key].([]any)
		if len(items) > 0 && !slices.ContainsFunc(items, func(item any) bool { _, ok := item.(map[string]any); return !ok }) {
			lists = append(lists, key)
		}
	}
	if rest, err := r.in.Peek(bufferBytes); len(lists) != 1 || !errors.Is(err, io.EOF) || len(bytes.TrimSpace(rest)) > 0 {
		return false
	}
	sources := whole.source.object().get(lists[0], 0).([]any)
	for i, item := range whole.Values[lists[0]].([]any) {
		if !yield(Row{Number: i + 1, Values: item.(map[string]any), source: sources[i].(object)}) {
			break
		}
	}
	return true
}

func (r *jsonReader) fail(format string, args ...any) error {
	return fmt.Errorf("%s:%d: %w", r.path, r.line, fmt.Errorf(format, args...))
}

// next reads past white space, and past the marks that joining files leaves in the middle.
func (r *jsonReader) next() (byte, error) {
	for r.gap++; r.gap <= maxGapBytes; r.gap++ {
		switch c, err := r.in.ReadByte(); {
		case err == io.EOF: // a wrapped EOF is a file cut short
			return 0, err
		case err != nil:
			return 0, readFailure(err)
		case c == '\n':
			r.line++
		case strings.IndexByte(" \t\r\x1a"+byteOrderMark, c) < 0:
			return c, nil
		}
	}
	return 0, errGap
}

// object reads the object whose opening brace was just read.
func (r *jsonReader) object(inList bool) (Row, error) {
	r.gap = 0
	_ = r.in.UnreadByte() // cannot fail after ReadByte
	if !inList {
		// Most rows are one line, whose end is much quicker to find than the closing brace.
		window, _ := r.in.Peek(r.in.Buffered())
		if end := bytes.IndexByte(window, '\n'); end >= 0 {
			text := string(window[:end])
			if values, err := decode(text, false); err == nil {
				_, _ = r.in.Discard(end) // they are buffered
				return Row{Number: r.line, Values: values.(map[string]any), source: jsonText(text)}, nil
			}
		}
	}
	if err := r.cut(); err != nil {
		return Row{}, err
	}
	text, line := string(r.row), r.line
	values, err := decode(text, false)
	if err != nil {
		r.line += strings.Count(strings.TrimSpace(text[:err.at]), "\n")
		return Row{}, r.fail("%w", err)
	}
	r.line += strings.Count(text, "\n")
	return Row{Number: line, Values: values.(map[string]any), source: jsonText(text)}, nil
}

// cut reads an object's text into r.row. It leaves a broken object for the decoder to explain.
func (r *jsonReader) cut() error {
	r.row = r.row[:0]
	var scan braceScanner
	for {
		if _, err := r.in.Peek(1); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return r.fail("%w", readFailure(err))
		}
		window, _ := r.in.Peek(r.in.Buffered())
		n, done := scan.feed(window)
		r.row = append(grow(r.row, n), window[:n]...)
		_, _ = r.in.Discard(n) // they are buffered
		if len(r.row) > maxRowBytes {
			return r.tooLarge()
		}
		if done {
			return nil
		}
	}
}

// tooLarge names the first field that is long, which is nearly always the giant.
func (r *jsonReader) tooLarge() error {
	if _, fault := decode(string(r.row[:bufferBytes]), false); fault != nil && fault.field != "" {
		return r.fail("field %.80q: %w", fault.field, errTooLarge)
	}
	return r.fail("%w", errTooLarge)
}

// braceScanner finds where an object ends, or where it is plainly broken.
type braceScanner struct {
	depth           int
	quoted, escaped bool
	last            byte // outside strings, and not white space
}

func (s *braceScanner) feed(text []byte) (n int, done bool) {
	for i, c := range text {
		switch {
		case s.quoted && c == '\n':
			return i, true
		case s.escaped:
			s.escaped = false
		case s.quoted:
			s.quoted, s.escaped = c != '"', c == '\\'
		case c <= ' ':
		case c == '{' && s.depth > 0 && s.last != ':' && s.last != ',' && s.last != '[':
			return i, true // the next row has begun
		default:
			s.last, s.quoted = c, c == '"'
			switch c {
			case '{', '[':
				s.depth++
			case '}', ']':
				s.depth--
			}
			if s.depth == 0 || s.depth > limit.Depth+1 {
				return i + 1, true
			}
		}
	}
	return len(text), false
}
