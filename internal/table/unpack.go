package table

import (
	"fmt"
	"io"
)

// maxExpansion is how many times its size a compressed file may unpack to, beside one row of the
// largest size. Text packs to a third or a tenth, and only the same bytes over and over come near it.
const maxExpansion = 1000

// rowCost is added to the size of each row, for the time and memory that even the shortest takes.
const rowCost = 256

var errExpands = fmt.Errorf("it unpacks to more than %d times its size", maxExpansion)

func checkExpansion(unpacked, packed int64) error {
	if unpacked > maxRowBytes+maxExpansion*packed {
		return errExpands
	}
	return nil
}

// counted is a reader that knows how much has been read.
type counted struct {
	io.Reader
	bytes int64
}

func (c *counted) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.bytes += int64(n)
	return n, err
}

// unpacker reads the content of a compressed file, until that is out of all proportion to it.
type unpacker struct {
	content io.Reader
	packed  counted
	size    int64
}

func (u *unpacker) Read(p []byte) (int, error) {
	if err := checkExpansion(u.size, u.packed.bytes); err != nil {
		return 0, err
	}
	n, err := u.content.Read(p)
	u.size += int64(n)
	return n, err
}
