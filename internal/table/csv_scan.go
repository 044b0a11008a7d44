package table

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"
)

// maxCells allows for the empty cells that a spreadsheet writes out to its last column.
const maxCells = 20_000

// csvScanner splits text into records. encoding/csv either refuses a quote inside an unquoted cell,
// which TSV files are full of, or lets an unclosed quote swallow the rows after it.
type csvScanner struct {
	in        *bufio.Reader
	separator byte
	// line is the line of the next byte.
	line int
	// crlf says that the file's lines end in CRLF, so that those inside cells are plain newlines too.
	crlf bool
	cell []byte
	// size is about the length of the last record.
	size int
}

// record returns the next record, or io.EOF. After an error it returns the cells before the fault.
func (s *csvScanner) record() (cells []string, err error) {
	if _, err := s.in.Peek(1); err == io.EOF { // a wrapped EOF is a file cut short
		return nil, err
	} else if err != nil {
		return nil, readFailure(err)
	}
	for s.size = 0; len(cells) < maxCells; {
		last, err := s.readCell(maxRowBytes - s.size)
		if err != nil {
			return cells, err
		}
		s.size += len(s.cell) + 1
		if cells = append(cells, string(s.cell)); last {
			return cells, nil
		}
	}
	return cells, fmt.Errorf("the row has more than %d cells", maxCells)
}

func (s *csvScanner) readCell(room int) (last bool, err error) {
	s.cell = s.cell[:0]
	for closed := false; len(s.cell) <= room; {
		c, err := s.in.ReadByte()
		switch {
		case errors.Is(err, io.EOF):
			return true, nil
		case err != nil:
			return false, readFailure(err)
		case c == s.separator:
			return false, nil
		case c == '\n' || c == '\r':
			s.crlf = c == '\r' && s.skip('\n')
			s.line++
			return true, nil
		case closed && c != ' ':
			return false, errors.New(`text follows a closing quote: put the whole cell in quotes, and write each quote inside it as ""`)
		case closed:
		case c == '"' && len(s.cell) <= 1 && strings.TrimLeft(string(s.cell), " ") == "":
			if err := s.readQuoted(room); err != nil {
				return false, err
			}
			closed = true
		default:
			s.cell = append(grow(s.cell, 1), c)
		}
	}
	return false, errTooLarge
}

func (s *csvScanner) readQuoted(room int) error {
	for s.cell = s.cell[:0]; len(s.cell) <= room; {
		c, err := s.in.ReadByte()
		switch {
		case errors.Is(err, io.EOF):
			return errors.New("a quote is not closed")
		case err != nil:
			return readFailure(err)
		case c == '"' && !s.skip('"'):
			return nil
		case c == '\n', c == '\r' && s.crlf && s.skip('\n'):
			c = '\n'
			s.line++
		}
		s.cell = append(grow(s.cell, 1), c)
	}
	return errTooLarge
}

func (s *csvScanner) skip(c byte) bool {
	if next, _ := s.in.Peek(1); len(next) == 0 || next[0] != c {
		return false
	}
	_, _ = s.in.Discard(1) // it was just seen
	return true
}
