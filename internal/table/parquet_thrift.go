package table

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/proofassay/assay/internal/limit"
)

// The library allocates whatever a footer or a page header asks for, and follows it to any depth.
// Running out of memory cannot be recovered from, so both are checked before it sees them.

const (
	// maxListItems is Arrow's own limit on a list in the metadata, such as that of the row groups.
	maxListItems = 1_000_000
	// maxScale is far above the 76 digits of Arrow's widest decimal.
	maxScale = 1000
)

// checkFooter leaves a footer that cannot be found for the library to explain.
func checkFooter(file *io.SectionReader) error {
	var tail [8]byte
	_, _ = file.ReadAt(tail[:], file.Size()-int64(len(tail)))
	length := int64(binary.LittleEndian.Uint32(tail[:]))
	start := file.Size() - int64(len(tail)) - length
	if string(tail[4:]) != "PAR1" || start < 0 {
		return nil
	}
	var footer struct {
		Schema []format.SchemaElement `thrift:"2,required"`
	}
	if _, err := readStruct(io.NewSectionReader(file, start, length), &footer); err != nil {
		return fmt.Errorf("its footer: %w", err)
	}
	return checkSchema(footer.Schema)
}

// checkSchema goes through the fields, in which each group comes before its children.
func checkSchema(fields []format.SchemaElement) error {
	var awaited []int32 // by each group that is open
	for _, field := range fields {
		if last := len(awaited) - 1; last >= 0 {
			awaited[last]--
		}
		scale := field.Scale.V
		if decimal, ok := field.LogicalType.Value.(*format.DecimalType); ok {
			scale = decimal.Scale
		}
		awaited = append(awaited, field.NumChildren.V)
		switch {
		case len(awaited) > limit.Depth:
			return fmt.Errorf("field %.80q: %w", field.Name, limit.ErrTooDeep)
		case int(field.NumChildren.V) >= len(fields), scale > maxScale, field.TypeLength.V > maxRowBytes:
			return fmt.Errorf("field %.80q: its type is impossible", field.Name)
		}
		for len(awaited) > 0 && awaited[len(awaited)-1] <= 0 {
			awaited = awaited[:len(awaited)-1]
		}
	}
	return nil
}

// readStruct decodes the Thrift structure at the start of a section, and returns its length.
func readStruct(section *io.SectionReader, target any) (int64, error) {
	var protocol thrift.CompactProtocol
	// Most are a few bytes long, but a page header's statistics may hold whole cells.
	for size := int64(512); ; size *= 16 {
		head := make([]byte, min(size, section.Size(), maxRowBytes))
		if _, err := io.ReadFull(io.NewSectionReader(section, 0, section.Size()), head); err != nil {
			return 0, err
		}
		reader := protocol.NewReaderFromBytes(head)
		err := skim(reader, thrift.STRUCT, 0)
		if err == nil {
			return int64(reader.BytesRead()), thrift.Unmarshal(&protocol, head[:reader.BytesRead()], target)
		}
		if cut := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF); !cut || int64(len(head)) < size {
			return 0, err
		}
	}
}

// skim reads past a value and keeps nothing, which shows that every length in it is true.
func skim(r thrift.Reader, kind thrift.Type, depth int) (err error) {
	if depth > limit.Depth {
		return limit.ErrTooDeep
	}
	switch kind {
	case thrift.TRUE, thrift.FALSE, thrift.I8:
		_, err = r.ReadInt8()
	case thrift.I16, thrift.I32, thrift.I64:
		_, err = r.ReadInt64()
	case thrift.DOUBLE:
		_, err = r.ReadFloat64()
	case thrift.BINARY:
		_, err = r.ReadBytes()
	case thrift.LIST:
		return skimList(r, depth)
	case thrift.STRUCT:
		return skimStruct(r, depth)
	default:
		return fmt.Errorf("a value has the unknown type %d", kind)
	}
	return err
}

func skimList(r thrift.Reader, depth int) error {
	list, err := r.ReadList()
	if list.Size > maxListItems {
		return fmt.Errorf("a list has %d items", list.Size)
	}
	for i := int32(0); i < list.Size && err == nil; i++ {
		err = skim(r, list.Type, depth+1)
	}
	return err
}

func skimStruct(r thrift.Reader, depth int) error {
	for {
		field, err := r.ReadField()
		if err != nil || field.Type == thrift.STOP {
			return err
		}
		if field.Type == thrift.TRUE || field.Type == thrift.FALSE {
			continue // the type is the value
		}
		if err := skim(r, field.Type, depth+1); err != nil {
			return err
		}
	}
}
