package table

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/proofassay/assay/internal/usage"
)

// The formats, each named by its usual extension.
const (
	JSONL   = "jsonl"
	JSON    = "json"
	CSV     = "csv"
	TSV     = "tsv"
	Parquet = "parquet"
	Lean    = "lean"
)

var extensions = map[string]string{
	".jsonl": JSONL, ".ndjson": JSONL, ".json": JSON, ".csv": CSV, ".tsv": TSV, ".parquet": Parquet, ".pq": Parquet, ".lean": Lean,
}

const bufferBytes = 64 << 10

// FormatOfName returns the format that a file's name promises, or "".
func FormatOfName(path string) string {
	return extensions[filepath.Ext(strings.TrimSuffix(strings.ToLower(path), compression(path)))]
}

// Stem returns a path without the extensions of its format and compression.
func Stem(path string) string {
	for FormatOfName(path) != "" {
		path = strings.TrimSuffix(path, filepath.Ext(path))
	}
	return path
}

// compression returns the extension that says how a file is compressed, or "".
func compression(path string) string {
	switch extension := strings.ToLower(filepath.Ext(path)); extension {
	case ".gz", ".zst", ".zstd":
		return extension
	}
	return ""
}

// Format returns the format in which [Read] reads a file.
func Format(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", usage.Mark(err)
	}
	defer file.Close()
	in, err := open(file)
	if err != nil {
		return "", usage.Errorf("%s: %w", path, err)
	}
	in.close()
	return in.format, nil
}

// input is an open file. Unless it is Parquet, text is its content as UTF-8 with no byte order mark.
type input struct {
	format string
	text   *bufio.Reader
	close  func()
	// unpacker lies under text if the file is compressed.
	unpacker *unpacker
}

// Files that are taken for data by mistake, by their first bytes.
var refused = []struct{ magic, why string }{
	{"PK\x03\x04", "this is a zip archive or an Excel workbook: unpack it, or save it as CSV"},
	{"\xd0\xcf\x11\xe0", "this is an Excel workbook: save it as CSV"},
	{"ARROW1", "this is an Arrow file: export it with to_parquet"},
	{"\xff\xff\xff\xff", "this is an Arrow file: export it with to_parquet"},
	{"\xfd7zXZ", "this is compressed with xz: unpack it, or use gzip or zstd"},
	{"BZh91AY", "this is compressed with bzip2: unpack it, or use gzip or zstd"},
	{"PAR1", "this is a compressed Parquet file: unpack it"},
	{"version https://git-lfs", "this is a Git LFS pointer, not the data: run git lfs pull"},
	{"<!DOCTYPE", "this is a web page, not data: download the raw file"},
	{"<!doctype", "this is a web page, not data: download the raw file"},
}

func open(file *os.File) (input, error) {
	u := &unpacker{packed: counted{Reader: file}}
	in := input{text: bufio.NewReaderSize(&u.packed, bufferBytes), unpacker: u, close: func() {}}
	head, err := in.text.Peek(4)
	if err != nil && !errors.Is(err, io.EOF) {
		return in, err
	}
	switch {
	case string(head) == "PAR1":
		in.format = Parquet
		return in, nil
	case bytes.HasPrefix(head, []byte("\x1f\x8b")):
		unpacked, err := gzip.NewReader(in.text)
		if err != nil {
			return in, fmt.Errorf("damaged gzip file: %w", err)
		}
		u.content, in.text = unpacked, bufio.NewReaderSize(u, bufferBytes)
	case string(head) == "\x28\xb5\x2f\xfd":
		unpacked, err := zstd.NewReader(in.text, zstd.WithDecoderConcurrency(1))
		if err != nil {
			return in, fmt.Errorf("damaged zstd file: %w", err)
		}
		u.content, in.text, in.close = unpacked, bufio.NewReaderSize(u, bufferBytes), unpacked.Close
	}
	if in.text, in.format, err = sniff(in.text, file.Name()); err != nil {
		in.close()
	}
	return in, err
}

func sniff(text *bufio.Reader, name string) (*bufio.Reader, string, error) {
	head, err := text.Peek(512)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, "", readFailure(err)
	}
	for _, kind := range refused {
		if bytes.HasPrefix(bytes.TrimLeft(head, "\r\n"), []byte(kind.magic)) {
			return nil, "", errors.New(kind.why)
		}
	}
	if wide := wideEncoding(head); wide != nil {
		text = bufio.NewReaderSize(wide.NewDecoder().Reader(text), bufferBytes)
	}
	if mark, _ := text.Peek(len(byteOrderMark)); string(mark) == byteOrderMark {
		_, _ = text.Discard(len(mark)) // they were just seen
	}
	head, _ = text.Peek(512) // an error comes again when the text is read
	head = bytes.TrimSpace(head)
	switch format := FormatOfName(name); {
	case format == Parquet:
		return nil, "", errors.New("this is not a Parquet file")
	case format != "":
		return text, format, nil
	case len(head) == 0 || head[0] == '{':
		return text, JSONL, nil
	case head[0] == '[':
		return text, JSON, nil
	}
	return text, CSV, nil
}

const byteOrderMark = "\ufeff"

// wideEncoding recognises UTF-16 and UTF-32 by a byte order mark, and UTF-16 also by the zero byte
// in a first character that is ASCII.
func wideEncoding(head []byte) encoding.Encoding {
	switch {
	case len(head) < 2:
		return nil
	case bytes.HasPrefix(head, []byte("\xff\xfe\x00\x00")), bytes.HasPrefix(head, []byte("\x00\x00\xfe\xff")):
		return utf32.UTF32(utf32.LittleEndian, utf32.UseBOM)
	case head[0] == 0xff && head[1] == 0xfe, head[0] != 0 && head[1] == 0:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case head[0] == 0xfe && head[1] == 0xff, head[0] == 0 && head[1] != 0:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return nil
}
