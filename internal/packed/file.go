package packed

import (
	"bufio"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"sync"

	"github.com/ballast/ballast/internal/footprint"
)

// blockFile is where the blocks that are not in memory lie.
type blockFile struct {
	*os.File        // nil until create is needed
	name     string // for errors
	create   func() (*os.File, error)
	// What is before flushed is in the file. What is from there to end may still be in pending.
	flushed, end int64
	pending      *bufio.Writer // nil if nothing is
}

var writers = sync.Pool{New: func() any { return bufio.NewWriterSize(nil, footprint.WriteBytes) }}

// extent is a block's place in the file. It has only a size until the block is written.
type extent struct {
	offset, size int64
	checksum     uint32
	written      bool
}

// write appends a block, whose extent holds only once flush has succeeded.
func (f *blockFile) write(bytes []byte) (e extent, err error) {
	if f.File == nil {
		if f.File, err = f.create(); err != nil {
			return e, err
		}
	}
	if f.pending == nil {
		f.pending = writers.Get().(*bufio.Writer)
		f.pending.Reset(io.NewOffsetWriter(f.File, f.end))
	}
	e = extent{f.end, int64(len(bytes)), crc32.ChecksumIEEE(bytes), true}
	f.end += e.size
	if _, err := f.pending.Write(bytes); err != nil {
		return e, f.flush() // which has the same error
	}
	return e, nil
}

// flush discards all that has been written since the last one, if it fails.
func (f *blockFile) flush() error {
	if f.pending == nil {
		return nil
	}
	if err := f.pending.Flush(); err != nil {
		return errors.Join(fmt.Errorf("spilling to disk: %w", err), f.discard())
	}
	f.flushed = f.end
	f.dropWriter()
	return nil
}

// discard forgets all that has been written since the last flush, and gives its space back to the disk.
func (f *blockFile) discard() error {
	if f.pending == nil {
		return nil
	}
	f.end = f.flushed
	f.dropWriter()
	return f.Truncate(f.flushed)
}

func (f *blockFile) dropWriter() {
	f.pending.Reset(nil)
	writers.Put(f.pending)
	f.pending = nil
}
