package table

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/snappy"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"

	"github.com/proofassay/assay/internal/limit"
)

// maxPageValues allows for a column of token masks, in which a run of any length takes a few bytes.
const maxPageValues = 250_000_000

// checkedGroup is a row group whose pages are each checked just before the library reads them.
type checkedGroup struct {
	parquet.RowGroup
	chunks []parquet.ColumnChunk
}

func (g checkedGroup) ColumnChunks() []parquet.ColumnChunk { return g.chunks }

func checkedRows(group parquet.RowGroup, stored []format.ColumnChunk, file *packedFile) parquet.Rows {
	chunks := slices.Clone(group.ColumnChunks())
	for i, chunk := range chunks {
		chunks[i] = checkedChunk{chunk, &stored[i].MetaData, file}
	}
	return parquet.NewRowGroupRowReader(checkedGroup{group, chunks})
}

type checkedChunk struct {
	parquet.ColumnChunk
	stored *format.ColumnMetaData
	file   *packedFile
}

func (c checkedChunk) Pages() parquet.Pages {
	start := c.stored.DictionaryPageOffset
	if start == 0 {
		start = c.stored.DataPageOffset
	}
	end := min(start+c.stored.TotalCompressedSize, c.file.Size())
	return &checkedPages{Pages: c.ColumnChunk.Pages(), stored: c.stored, file: c.file, at: start, end: end}
}

type checkedPages struct {
	parquet.Pages
	stored *format.ColumnMetaData
	file   *packedFile
	// at is the place in the file of the first page that has not been checked.
	at, end int64
	// inRow counts the values of the row in which the last page ended.
	inRow int
}

func (p *checkedPages) ReadPage() (page parquet.Page, err error) {
	if err = p.checkNext(); err == nil {
		page, err = p.Pages.ReadPage()
	}
	if err == nil {
		err = p.countValues(page.RepetitionLevels())
	}
	if err != nil && err != io.EOF { //nolint:errorlint // a wrapped EOF is a file cut short
		return nil, fmt.Errorf("field %.80q: %w", p.stored.PathInSchema[0], err)
	}
	return page, err
}

func (p *checkedPages) countValues(levels []byte) error {
	for _, level := range levels {
		if level == 0 {
			p.inRow = 0
		}
		if p.inRow++; p.inRow > limit.Values {
			return limit.ErrTooManyValues
		}
	}
	return nil
}

var errPastTheEnd = errors.New("a page reaches past the end of its column")

// checkNext checks the next page of values, and any dictionary before it.
func (p *checkedPages) checkNext() error {
	if p.at < 0 || p.end < p.at {
		return errPastTheEnd
	}
	for p.at < p.end {
		var header format.PageHeader
		length, err := readStruct(io.NewSectionReader(p.file, p.at, p.end-p.at), &header)
		if err != nil {
			return fmt.Errorf("a page header: %v", err) //nolint:errorlint // an EOF here is not the column's end
		}
		body := io.NewSectionReader(p.file, p.at+length, int64(header.CompressedPageSize))
		if p.at += length + int64(header.CompressedPageSize); header.CompressedPageSize < 0 || p.at > p.end {
			return errPastTheEnd
		}
		if err := p.check(&header, body); err != nil || header.Type != format.DictionaryPage {
			return err
		}
	}
	return nil
}

func (p *checkedPages) check(header *format.PageHeader, body *io.SectionReader) error {
	size, v2 := int64(header.UncompressedPageSize), header.DataPageHeaderV2.V
	values := max(header.DataPageHeader.V.NumValues, v2.NumValues)
	if values > maxPageValues || int64(header.DictionaryPageHeader.V.NumValues) > max(size, 2) {
		return errors.New("a page claims more values than it can hold")
	}
	if err := checkExpansion(size, p.file.Size()); err != nil {
		return err
	}
	if header.Type == format.DataPageV2 {
		if v2.IsCompressed.Valid && !v2.IsCompressed.V {
			return nil
		}
		levels := int64(v2.RepetitionLevelsByteLength) + int64(v2.DefinitionLevelsByteLength) // are not compressed
		if levels < 0 || levels > body.Size() {
			return errPastTheEnd
		}
		body = io.NewSectionReader(body, levels, body.Size()-levels)
	}
	if body.Size() > 0 && !p.file.fits(p.stored.Codec, body, size) {
		return fmt.Errorf("a page does not unpack to the %d bytes that its header gives", size)
	}
	return nil
}

// packedFile is a Parquet file, with the means to try out its pages.
type packedFile struct {
	*io.SectionReader
	zstd *zstd.Decoder
}

// fits reports whether a page unpacks to at most size bytes. The library takes that size only as a hint.
func (f *packedFile) fits(codec format.CompressionCodec, page *io.SectionReader, size int64) bool {
	var content io.Reader
	var err error
	switch codec {
	case format.Snappy:
		var head [5]byte
		n, _ := page.ReadAt(head[:], 0)
		claimed, err := snappy.DecodedLen(head[:n])
		return err == nil && int64(claimed) <= size
	case format.Lz4Raw:
		var packed bytes.Buffer
		if _, err = packed.ReadFrom(page); err == nil {
			_, err = lz4.UncompressBlock(packed.Bytes(), make([]byte, size))
		}
		return err == nil
	case format.Gzip:
		content, err = gzip.NewReader(page)
	case format.Brotli:
		content = brotli.NewReader(page)
	case format.Zstd:
		content, err = f.zstd, f.zstd.Reset(page)
	default:
		return true
	}
	if err != nil {
		return false
	}
	_, err = io.CopyN(io.Discard, content, size+1)
	return errors.Is(err, io.EOF)
}
