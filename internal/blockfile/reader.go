package blockfile

import (
	"bytes"
	"encoding/binary"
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

// Open reads the two ends of a file. What they say is bounded by its size.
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
		f.DirectoryBytes > uint64(size) || f.Blocks > f.DirectoryBytes/recordBytes,
		f.DirectoryBytes-f.Blocks*recordBytes > uint64(f.Vectors)*(8+MostNameBytes):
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

// ReadDirectory gives each block's record to note, in order, and lists the vectors.
func (f *File) ReadDirectory(note func(offset int64, r Record) error) error {
	vectorBytes := int64(f.Rows) * int64(f.ElementBytes)
	directory := make([]byte, f.footer.DirectoryBytes)
	if err := ReadAt(f.source, directory, headerBytes+f.BlockBytes+int64(f.footer.Vectors)*vectorBytes); err != nil {
		return err
	}
	if crc32.ChecksumIEEE(directory) != f.footer.DirectoryChecksum {
		return corrupt("the directory's checksum is wrong")
	}
	unread, offset, rows := bytes.NewBuffer(directory), int64(0), uint64(0)
	for block := range f.Blocks {
		var r Record
		if err := binary.Read(unread, binary.LittleEndian, &r); err != nil || r.Rows == 0 || uint64(r.Entries) > uint64(r.Rows)*f.Cols ||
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
		if err := binary.Read(unread, binary.LittleEndian, &r); err != nil || r.NameBytes > uint32(min(unread.Len(), MostNameBytes)) {
			return corrupt("the record of vector %d is impossible", i)
		}
		f.vectors[string(unread.Next(int(r.NameBytes)))] = vector{headerBytes + f.BlockBytes + i*vectorBytes, r.Checksum}
	}
	if offset != f.BlockBytes || rows != f.Rows || unread.Len() > 0 || len(f.vectors) != int(f.footer.Vectors) {
		return corrupt("the directory disagrees with the footer")
	}
	return nil
}
