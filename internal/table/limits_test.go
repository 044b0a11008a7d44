package table

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/proofassay/assay/internal/testkit"
	"github.com/proofassay/assay/internal/usage"
)

// refusal returns the error with which the reading of a file ends.
func refusal(t *testing.T, path string) error {
	t.Helper()
	for _, err := range Read(path) {
		if err != nil {
			assert.True(t, usage.Is(err))
			return err
		}
	}
	return nil
}

func TestFilesThatUnpackWithoutEnd(t *testing.T) {
	packer, err := zstd.NewWriter(nil)
	require.NoError(t, err)
	for _, c := range []struct{ name, start, unit, want string }{
		{"x.jsonl", "{}\n" + `{"id":1,"tests":"`, "a", `x.jsonl.zst:2: field "tests": the row is larger than 512 MiB`},
		{"x.jsonl", "{}", " ", "x.jsonl.zst:1: no row has come for 64 MiB"},
		{"x.jsonl", "", "{}\n", "unpacks to more than 1000 times its size: if that is meant, unpack it first"},
		{"x.csv", "question,answer\nq,", ",", "x.csv.zst:2: cell 20001: the row has more than 20000 cells"},
		{"x.csv", "", "question,answer" + strings.Repeat(" ", 1000) + "\n", "no row has come for 64 MiB"},
		{"x.lean", "theorem", " ", "x.lean.zst: it is larger than 4 MiB"},
	} {
		block := packer.EncodeAll([]byte(strings.Repeat(c.unit, 4<<20/len(c.unit))), nil)
		content := string(packer.EncodeAll([]byte(c.start), nil)) + strings.Repeat(string(block), 1000)
		assert.ErrorContains(t, refusal(t, testkit.File(t, c.name+".zst", content)), c.want)
	}
}

func TestARowOfTooManyValues(t *testing.T) {
	path := testkit.File(t, "x.jsonl", `{"tests":[`+strings.Repeat("{},", 2_000_000)+"{}]}")
	assert.ErrorContains(t, refusal(t, path), `x.jsonl:1: field "tests": it holds more than 20 million values`)
}

func TestARowOfTensOfMegabytesIsRead(t *testing.T) {
	tests := strings.Repeat("1234567 ", 5<<20)
	source := testkit.File(t, "x.jsonl.gz", gzipped(`{"tests":"`+tests+`"}`))
	for _, name := range []string{"x.parquet", "x.csv"} {
		path, _ := convert(t, name, Layout{}, nil, source)
		rows, err := readRows(path)
		require.NoError(t, err)
		assert.True(t, len(rows) == 1 && rows[0].Values["tests"] == tests, name)
	}
}

// onePage is a Parquet file of one number, in parts that can be falsified.
type onePage struct {
	header format.PageHeader
	body   []byte
	codec  format.CompressionCodec
	schema []format.SchemaElement
}

func honestPage() *onePage {
	return &onePage{
		header: format.PageHeader{UncompressedPageSize: 4, DataPageHeader: thrift.New(format.DataPageHeader{NumValues: 1})},
		body:   []byte{7, 0, 0, 0},
		schema: []format.SchemaElement{
			{Name: "schema", NumChildren: thrift.New[int32](1)},
			{Name: "n", Type: thrift.New(format.Int32), RepetitionType: thrift.New(format.Required)},
		},
	}
}

func (p *onePage) file(t *testing.T) string {
	t.Helper()
	if p.header.CompressedPageSize == 0 {
		p.header.CompressedPageSize = int32(len(p.body))
	}
	header, err := thrift.Marshal(new(thrift.CompactProtocol), &p.header)
	require.NoError(t, err)
	chunk := format.ColumnChunk{MetaData: format.ColumnMetaData{
		Type: format.Int32, Encoding: []format.Encoding{format.Plain}, PathInSchema: []string{"n"}, Codec: p.codec, NumValues: 1,
		DataPageOffset: 4, TotalCompressedSize: int64(len(header) + len(p.body)),
	}}
	footer, err := thrift.Marshal(new(thrift.CompactProtocol), &format.FileMetaData{
		Schema: p.schema, NumRows: 1, RowGroups: []format.RowGroup{{NumRows: 1, Columns: []format.ColumnChunk{chunk}}},
	})
	require.NoError(t, err)
	return withFooter(t, string(header)+string(p.body), string(footer))
}

func withFooter(t *testing.T, pages, footer string) string {
	t.Helper()
	return testkit.File(t, "x.parquet", "PAR1"+pages+footer+string(binary.LittleEndian.AppendUint32(nil, uint32(len(footer))))+"PAR1")
}

func TestParquetThatLies(t *testing.T) {
	require.Equal(t, "{\"n\":7}\n", asJSON(t, honestPage().file(t)))
	for want, falsify := range map[string]func(*onePage){
		`:1: field "n": it unpacks to more than`:       func(p *onePage) { p.header.UncompressedPageSize = math.MaxInt32 },
		`field "n": a page reaches past the end`:       func(p *onePage) { p.header.CompressedPageSize = math.MaxInt32 },
		`field "n": a page claims more values`:         func(p *onePage) { p.header.DataPageHeader.V.NumValues = math.MaxInt32 },
		`field "n": a page does not unpack to the 4 b`: func(p *onePage) { p.codec, p.body = format.Lz4Raw, []byte("\xff\xff\xff\xff") },
		`field "schema": nested more than 100 deep`:    func(p *onePage) { p.schema = append(slices.Repeat(p.schema[:1], 200), p.schema[1]) },
		`field "schema": its type is impossible`:       func(p *onePage) { p.schema[0].NumChildren.V = math.MaxInt32 },
		`field "n": its type is impossible`: func(p *onePage) {
			p.schema[1].ConvertedType, p.schema[1].Scale = thrift.New(deprecated.Decimal), thrift.New[int32](math.MaxInt32)
		},
	} {
		page := honestPage()
		falsify(page)
		assert.ErrorContains(t, refusal(t, page.file(t)), want)
	}
	for _, codec := range []format.CompressionCodec{format.Snappy, format.Gzip, format.Brotli, format.Zstd, format.Lz4Raw} {
		for size, honest := range map[int]bool{4: true, 1 << 20: false} {
			body, err := parquet.LookupCompressionCodec(codec).Encode(nil, make([]byte, size))
			require.NoError(t, err)
			page := honestPage()
			page.codec, page.body = codec, body
			assert.Equal(t, honest, refusal(t, page.file(t)) == nil, "%v, %d bytes", codec, size)
		}
	}
	assert.ErrorContains(t, refusal(t, withFooter(t, "", "\x29\xfc\xff\xff\xff\xff\x07\x00")), "its footer: a list has 2147483647 items")
	assert.ErrorContains(t, refusal(t, withFooter(t, "", strings.Repeat("\x1c", 1000))), "its footer: nested more than 100 deep")
}

func TestParquetRowsThatOnlyTheirEncodingMakesSmall(t *testing.T) {
	type row struct {
		Tests []string `parquet:"tests,dict"`
	}
	path := testkit.File(t, "x.parquet", "")
	require.NoError(t, parquet.WriteFile(path, []row{{[]string{"a"}}, {slices.Repeat([]string{strings.Repeat("a", 1<<20)}, 513)}}))
	assert.ErrorContains(t, refusal(t, path), `x.parquet:2: field "tests": the row is larger than 512 MiB`)

	// Runs of levels, each after its length: one row, which goes on for 30 million nulls.
	levels := func(runs ...byte) []byte {
		return append(binary.LittleEndian.AppendUint32(nil, uint32(len(runs))), runs...)
	}
	const nulls = 30_000_000
	run := binary.AppendUvarint(nil, 2*nulls)
	page := honestPage()
	page.schema[1].RepetitionType.V = format.Repeated
	page.body = slices.Concat(levels(slices.Concat([]byte{2, 0}, run, []byte{1})...), levels(slices.Concat([]byte{2, 0}, run, []byte{0})...))
	page.header.DataPageHeader.V = format.DataPageHeader{NumValues: nulls + 1, RepetitionLevelEncoding: format.RLE, DefinitionLevelEncoding: format.RLE}
	assert.ErrorContains(t, refusal(t, page.file(t)), `x.parquet:1: field "n": it holds more than 20 million values`)
}
