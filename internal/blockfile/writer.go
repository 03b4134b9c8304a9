package blockfile

import (
	"bufio"
	"cmp"
	"context"
	"hash/crc32"
	"io"
	"slices"

	"github.com/ballast/ballast/internal/footprint"
)

// Writer writes a block file. Call Block for every block, then Vector for every vector, and then Finish.
type Writer struct {
	out       *bufio.Writer // keeps its first error
	directory []byte
	footer    footer
}

// NewWriter starts a file.
func NewWriter(w io.Writer) (*Writer, error) {
	if err := checkByteOrder(); err != nil {
		return nil, err
	}
	out := bufio.NewWriterSize(w, footprint.WriteBytes)
	_, err := out.Write(sealed(header{magic, Version}))
	return &Writer{out: out, footer: footer{Magic: magic}}, err
}

// Block writes a block, of which valueBytes are values and indexBytes indices.
func (w *Writer) Block(bytes []byte, rows, entries uint32, valueBytes, indexBytes int64) error {
	w.directory = encode(w.directory, Record{uint64(len(bytes)), rows, entries, crc32.ChecksumIEEE(bytes)})
	s := &w.footer.Summary
	s.Rows, s.Blocks = s.Rows+uint64(rows), s.Blocks+1
	s.ValueBytes, s.IndexBytes = s.ValueBytes+uint64(valueBytes), s.IndexBytes+uint64(indexBytes)
	_, err := w.out.Write(bytes)
	return err
}

// Vector writes a named vector, which has one element for each row of the matrix.
func (w *Writer) Vector(ctx context.Context, name string, bytes []byte) error {
	checksum := uint32(0)
	for piece := range slices.Chunk(bytes, vectorStep) {
		if _, err := w.out.Write(piece); err != nil || ctx.Err() != nil {
			return cmp.Or(err, ctx.Err())
		}
		checksum = crc32.Update(checksum, crc32.IEEETable, piece)
	}
	w.directory = append(encode(w.directory, vectorRecord{checksum, uint32(len(name))}), name...)
	w.footer.Vectors++
	return nil
}

// Finish writes the directory and the footer.
func (w *Writer) Finish(cols, elementBytes int) error {
	w.footer.Cols, w.footer.ElementBytes = uint64(cols), uint32(elementBytes)
	w.footer.DirectoryBytes, w.footer.DirectoryChecksum = uint64(len(w.directory)), crc32.ChecksumIEEE(w.directory)
	_, _ = w.out.Write(w.directory)
	_, _ = w.out.Write(sealed(w.footer))
	return w.out.Flush()
}
