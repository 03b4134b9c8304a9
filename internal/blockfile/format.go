// Package blockfile reads and writes the container of a saved operator. docs/block-file.md has its format.
package blockfile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"golang.org/x/sys/cpu"
)

// Version is the format that is written, and the newest that is read.
const Version = 1

// The faults of a file.
var (
	ErrFormat  = errors.New("wrong kind of file")
	ErrVersion = errors.New("newer format version")
	ErrCorrupt = errors.New("damaged data")
)

// MostNameBytes bounds the name of a vector, and MostVectors their number.
const MostNameBytes, MostVectors = 255, 1 << 12

var magic = [8]byte{0x89, 'B', 'A', 'L', 'L', 'A', 'S', 'T'}

// header opens the file, and has this layout in every version. Like footer, it is followed by its own checksum.
type header struct {
	Magic   [8]byte
	Version uint32
}

// Summary describes the matrix.
type Summary struct {
	Rows, Cols, Blocks     uint64
	ValueBytes, IndexBytes uint64
	ElementBytes           uint32
}

type footer struct {
	Summary
	Vectors           uint32
	DirectoryBytes    uint64
	DirectoryChecksum uint32
	Magic             [8]byte
}

// Record describes one block.
type Record struct {
	Bytes                   uint64
	Rows, Entries, Checksum uint32
}

// vectorRecord describes one named vector in the directory. The bytes of the name follow it.
type vectorRecord struct{ Checksum, NameBytes uint32 }

const (
	checksumBytes = 4
	headerBytes   = 12 + checksumBytes
	footerBytes   = 68 + checksumBytes
	recordBytes   = 20
)

// checkByteOrder refuses a big-endian machine, because blocks and vectors are stored as they lie in memory.
func checkByteOrder() error {
	if cpu.IsBigEndian {
		return fmt.Errorf("block files need a little-endian machine: %w", errors.ErrUnsupported)
	}
	return nil
}

type fixedSize interface {
	header | footer | Record | vectorRecord
}

func encode[V fixedSize](bytes []byte, value V) []byte {
	bytes, _ = binary.Append(bytes, binary.LittleEndian, value) // it fails only for a type of no fixed size
	return bytes
}

func sealed[V header | footer](value V) []byte {
	bytes := encode(nil, value)
	return binary.LittleEndian.AppendUint32(bytes, crc32.ChecksumIEEE(bytes))
}

func unseal[V header | footer](bytes []byte) (value V, whole bool) {
	n, err := binary.Decode(bytes, binary.LittleEndian, &value)
	return value, err == nil && crc32.ChecksumIEEE(bytes[:n]) == binary.LittleEndian.Uint32(bytes[n:])
}

func corrupt(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrCorrupt, fmt.Sprintf(format, args...))
}

// ReadAt fills bytes. A file that ends first is corrupt.
func ReadAt(file io.ReaderAt, bytes []byte, offset int64) error {
	_, err := file.ReadAt(bytes, offset)
	if errors.Is(err, io.EOF) {
		return corrupt("the file is truncated")
	}
	return err
}
