package packed

import (
	"errors"

	"github.com/ballast/ballast/internal/footprint"
	"github.com/ballast/ballast/internal/memory"
)

// arena is a stack of blocks, in chunks outside the Go heap. The first few are on it, so a small matrix needs no mapping.
type arena struct {
	blocks [][]byte // each with Slack
	bytes  int64    // their total
	chunks []chunk
}

type chunk struct {
	*memory.Block
	used int
}

func (a *arena) push(size int) ([]byte, error) {
	if n := len(a.chunks); n == 0 || len(a.chunks[n-1].Bytes)-a.chunks[n-1].used-Slack < size {
		a.trim()
		block, err := a.newChunk(size)
		if err != nil {
			return nil, err
		}
		a.chunks = append(a.chunks, chunk{Block: block})
	}
	last := &a.chunks[len(a.chunks)-1]
	bytes := last.Bytes[last.used:][:size]
	a.blocks, a.bytes, last.used = append(a.blocks, bytes), a.bytes+int64(size), last.used+size
	return bytes, nil
}

func (a *arena) newChunk(size int) (*memory.Block, error) {
	if a.bytes+int64(size) <= footprint.HeapBlockBytes || memory.MappingsAreScarce() {
		return memory.NewHeapBlock(size + Slack), nil
	}
	return memory.NewOptionalBlock(max(size+Slack, int(min(max(a.bytes, footprint.LeastChunkBytes), footprint.MostChunkBytes))))
}

// truncate keeps the first n blocks.
func (a *arena) truncate(n int) (err error) {
	for ; len(a.blocks) > n; a.blocks = a.blocks[:len(a.blocks)-1] {
		size, last := len(a.blocks[len(a.blocks)-1]), &a.chunks[len(a.chunks)-1]
		a.blocks[len(a.blocks)-1], a.bytes = nil, a.bytes-int64(size)
		if last.used -= size; last.used == 0 {
			err = errors.Join(err, last.Free())
			*last, a.chunks = chunk{}, a.chunks[:len(a.chunks)-1]
		}
	}
	a.trim()
	return err
}

// trim gives back the unused end of the last chunk.
func (a *arena) trim() {
	if n := len(a.chunks); n > 0 {
		a.chunks[n-1].Trim(a.chunks[n-1].used)
	}
}
