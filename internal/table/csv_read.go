package table

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// sampleRecords is how many records are looked at to find the separator and the header.
const sampleRecords = 30

// Words that mark a record as the header, and not a title above it.
var headerWords = strings.Fields(`id problem_id name uuid task_id unique_id key question problem prompt messages answer
	solution ground_truth gold completion formal_statement header split`)

// dialect is how a file is laid out.
type dialect struct {
	separator byte
	// header is the index of the record with the column names.
	header int
	// The evidence for it, strongest first: familiar names, then records as wide as the header.
	words, agreeing int
}

func findDialect(sample []byte, format string) dialect {
	separators := ",;\t|"
	if format == TSV {
		separators = "\t,;|"
	}
	if named, ok := bytes.CutPrefix(sample, []byte("sep=")); ok && len(named) > 0 { // Excel's hint
		separators = string(named[:1])
	}
	best := dialect{separator: separators[0]}
	for _, separator := range []byte(separators) {
		scanner := csvScanner{in: bufio.NewReader(bytes.NewReader(sample)), separator: separator}
		var records [][]string
		for range sampleRecords {
			cells, err := scanner.record()
			if err != nil {
				break
			}
			records = append(records, cells)
		}
		settled := false
		for i := range records {
			d := weigh(records, i)
			// After a record that could be the header, one familiar word is more likely to be data.
			if d.separator = separator; (!settled || d.words > 1) && (d.words > best.words || d.words == best.words && d.agreeing > best.agreeing) {
				best = d
			}
			if d.words > 1 {
				break
			}
			settled = settled || 2*filled(records[i]) > len(records[i]) && 2*d.agreeing > len(records)-i
		}
	}
	return best
}

func weigh(records [][]string, header int) dialect {
	d := dialect{header: header}
	for _, name := range records[header] {
		if slices.Contains(headerWords, Fold(name)) {
			d.words++
		}
	}
	for _, cells := range records[header:] {
		if len(cells) == len(records[header]) && filled(records[header]) > 1 {
			d.agreeing++
		}
	}
	return d
}

func filled(cells []string) (n int) {
	for _, text := range cells {
		if strings.Trim(text, " \t\x1a") != "" {
			n++
		}
	}
	return n
}

func readCSV(path string, in input, yield func(Row) bool) error {
	sample, _ := in.text.Peek(bufferBytes) // an error comes again when the text is read
	d := findDialect(sample, in.format)
	scanner := csvScanner{in: in.text, separator: d.separator, line: 1}
	var header *csvHeader
	var notes []string
	for index, gap := 0, 0; ; index++ {
		line := scanner.line
		cells, err := scanner.record()
		var members object
		switch {
		case err == io.EOF: //nolint:errorlint // a wrapped EOF is a file cut short
			return nil
		case err != nil:
			err = fmt.Errorf("%s: %w", header.describe(len(cells)), err)
		case gap > maxGapBytes:
			err = errGap
		case filled(cells) == 0:
		case index < d.header, header.repeats(cells):
			if len(notes) < sampleRecords {
				notes = append(notes, fmt.Sprintf("%s:%d: passed over a title or a repeated header", path, line))
			}
		case header == nil:
			header, err = newCSVHeader(cells)
		default:
			members, err = header.label(cells)
		}
		if err != nil {
			return fmt.Errorf("%s:%d: %w", path, line, err)
		}
		if members == nil {
			gap += scanner.size
			continue
		}
		if doubt := header.doubt(members, d.separator); doubt != "" {
			notes = append(notes, fmt.Sprintf("%s:%d: %s", path, line, doubt))
		}
		if !yield(Row{Number: line, Values: members.values(), Notes: notes, source: members}) {
			return nil
		}
		notes, gap = nil, 0
	}
}

type csvHeader struct {
	names []string
	// padded says that a space follows each separator.
	padded bool
	// doubted lists the columns that doubt has spoken of.
	doubted []string
}

var decimalComma = regexp.MustCompile(`^-?\d[\d.\x{a0} ]*,\d+$`)

// doubt points out, once for each column, a cell such as 2,5 where semicolons suggest a locale in
// which that is a number. It may as well be a pair, so it is not changed.
func (h *csvHeader) doubt(members object, separator byte) string {
	for _, m := range members {
		if separator == ';' && decimalComma.MatchString(m.value.(string)) && !slices.Contains(h.doubted, m.key) {
			h.doubted = append(h.doubted, m.key)
			return fmt.Sprintf("field %.80q: %q is read as written; if that is a decimal comma, save the file with decimal points", m.key, m.value)
		}
	}
	return ""
}

func newCSVHeader(cells []string) (*csvHeader, error) {
	for filled(cells[len(cells)-1:]) == 0 {
		cells = cells[:len(cells)-1]
	}
	h := &csvHeader{padded: len(cells) > 1 && strings.HasPrefix(cells[1], " ")}
	if len(cells) > maxColumns {
		return nil, fmt.Errorf("the header has over %d columns", maxColumns)
	}
	for i, name := range cells {
		if name = strings.TrimSpace(name); name == "" {
			name = fmt.Sprint("Unnamed: ", i) // as pandas has it
		}
		if !utf8.ValidString(name) {
			return nil, errNotUTF8
		}
		if slices.Contains(h.names, name) {
			return nil, fmt.Errorf("two columns are named %.80q", name)
		}
		h.names = append(h.names, name)
	}
	return h, nil
}

var errNotUTF8 = errors.New(`the text is not UTF-8: save the file as "CSV UTF-8"`)

// repeats reports whether a record is the header again, as in files that were joined.
func (h *csvHeader) repeats(cells []string) bool {
	return h != nil && len(cells) >= len(h.names) && slices.EqualFunc(h.names, cells[:len(h.names)], func(name, text string) bool {
		return name == strings.TrimSpace(strings.TrimPrefix(text, byteOrderMark)) || text == "" && strings.HasPrefix(name, "Unnamed: ")
	})
}

func (h *csvHeader) describe(column int) string {
	if h == nil || column >= len(h.names) {
		return fmt.Sprint("cell ", column+1)
	}
	return fmt.Sprintf("field %.80q", h.names[column])
}

func (h *csvHeader) label(cells []string) (object, error) {
	switch {
	case len(cells) < len(h.names):
		return nil, fmt.Errorf("%s is missing: the row has %d cells and the header %d", h.describe(len(cells)), len(cells), len(h.names))
	case filled(cells[len(h.names):]) > 0:
		return nil, fmt.Errorf("the row has %d cells and the header %d: put quotes round any cell that holds the separator", len(cells), len(h.names))
	}
	members := make(object, len(h.names))
	for i, name := range h.names {
		if !utf8.ValidString(cells[i]) {
			return nil, fmt.Errorf("%s: %w", h.describe(i), errNotUTF8)
		}
		if h.padded {
			cells[i] = strings.Trim(cells[i], " ")
		}
		members[i] = member{name, cells[i]}
	}
	return members, nil
}
