package blockfile

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"

	"github.com/ballast/ballast/internal/footprint"
)

// File is a block file whose header and footer have been checked.
type File struct {
	Summary
	// BlockBytes is the size of all the blocks.
	BlockBytes int64

	source  io.ReaderAt
	footer  footer
	vectors map[string]vector
}

type vector struct {
	offset   int64
	checksum uint32
}

// Open reads and checks a file's header and footer. It refuses counts that a file of this size could not hold.
func Open(source io.ReaderAt, size int64) (*File, error) {
	if err := checkByteOrder(); err != nil {
		return nil, err
	}
	if err := readHeader(source, size); err != nil {
		return nil, err
	}
	var tail [footerBytes]byte
	if size < headerBytes+footerBytes {
		return nil, corrupt("the file is truncated")
	}
	if err := ReadAt(source, tail[:], size-footerBytes); err != nil {
		return nil, err
	}
	f, whole := unseal[footer](tail[:])
	switch {
	case f.Magic != magic:
		return nil, corrupt("the file does not end in a footer, so it is truncated or has been changed")
	case !whole:
		return nil, corrupt("the footer's checksum is wrong")
	case f.ElementBytes != 4 && f.ElementBytes != 8 || f.Cols > math.MaxInt32 || f.Rows > math.MaxInt64 || f.Vectors > MostVectors,
		f.DirectoryBytes > uint64(size) || f.Blocks > f.DirectoryBytes/recordBytes:
		return nil, corrupt("the footer's counts are impossible")
	}
	others := footprint.Sum(headerBytes, footprint.Product(int64(f.Vectors), int64(f.Rows), int64(f.ElementBytes)), int64(f.DirectoryBytes), footerBytes)
	if blocks := uint64(size - others); others > size || f.ValueBytes > blocks || f.IndexBytes > blocks-f.ValueBytes {
		return nil, corrupt("the footer disagrees with the file's size")
	}
	return &File{Summary: f.Summary, BlockBytes: size - others, source: source, footer: f}, nil
}

func readHeader(source io.ReaderAt, size int64) error {
	var head [headerBytes]byte
	present := head[:min(size, headerBytes)]
	if err := ReadAt(source, present, 0); err != nil {
		return err
	}
	switch h, whole := unseal[header](head[:]); {
	case size == 0:
		return corrupt("the file is empty")
	case !bytes.HasPrefix(magic[:], present[:min(len(present), len(magic))]):
		return fmt.Errorf("%w: it does not start as a Ballast block file does", ErrFormat)
	case size < headerBytes:
		return corrupt("the file is truncated")
	case !whole || h.Version == 0:
		return corrupt("the header's checksum or version is wrong")
	case h.Version > Version:
		return fmt.Errorf("%w: the file has version %d, and this Ballast reads up to %d", ErrVersion, h.Version, Version)
	}
	return nil
}

// ReadDirectory calls note with each block's offset and record, in order, and loads the list of vectors. The checksum
// is verified only at the end, so do not trust the records unless it returns nil.
func (f *File) ReadDirectory(note func(offset int64, r Record) error) error {
	vectorBytes, checksum := int64(f.Rows)*int64(f.ElementBytes), crc32.NewIEEE()
	directory := io.NewSectionReader(f.source, headerBytes+f.BlockBytes+int64(f.footer.Vectors)*vectorBytes, int64(f.footer.DirectoryBytes))
	unread, offset, rows := bufio.NewReaderSize(io.TeeReader(directory, checksum), 32<<10), int64(0), uint64(0)
	for block := range f.Blocks {
		var r Record
		if err := binary.Read(unread, binary.LittleEndian, &r); err != nil {
			return endedEarly(err)
		}
		if r.Rows == 0 || uint64(r.Entries) > uint64(r.Rows)*f.Cols ||
			r.Bytes < footprint.HeaderBytes || r.Bytes%footprint.Alignment != 0 || r.Bytes > uint64(f.BlockBytes-offset) {
			return corrupt("the record of block %d is impossible", block)
		}
		if err := note(headerBytes+offset, r); err != nil {
			return err
		}
		offset, rows = offset+int64(r.Bytes), rows+uint64(r.Rows)
	}
	f.vectors = map[string]vector{}
	for i := range int64(f.footer.Vectors) {
		var r vectorRecord
		if err := binary.Read(unread, binary.LittleEndian, &r); err != nil {
			return endedEarly(err)
		}
		if r.NameBytes > MostNameBytes {
			return corrupt("the record of vector %d is impossible", i)
		}
		name := make([]byte, r.NameBytes)
		if _, err := io.ReadFull(unread, name); err != nil {
			return endedEarly(err)
		}
		f.vectors[string(name)] = vector{headerBytes + f.BlockBytes + i*vectorBytes, r.Checksum}
	}
	switch left, err := io.Copy(io.Discard, unread); {
	case err != nil:
		return err
	case checksum.Sum32() != f.footer.DirectoryChecksum:
		return corrupt("the directory's checksum is wrong")
	case left > 0 || offset != f.BlockBytes || rows != f.Rows || len(f.vectors) != int(f.footer.Vectors):
		return corrupt("the directory disagrees with the footer")
	}
	return nil
}

func endedEarly(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return corrupt("the directory is cut short")
	}
	return err
}
