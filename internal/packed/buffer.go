package packed

import (
	"github.com/ballast/ballast/internal/footprint"
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/scratch"
)

// buffer holds one block on its way to or from the disk. It is scratch memory unless it is large, so a store keeps none.
type buffer struct {
	bytes   []byte
	mapping *memory.Block
}

func newBuffer(size int64) (b buffer, err error) {
	if size+Slack <= footprint.PooledBufferBytes {
		b.bytes = scratch.Get[byte](int(size) + Slack)
	} else if b.mapping, err = memory.NewBlock(int(size) + Slack); err == nil {
		b.bytes = b.mapping.Bytes
	}
	return b, err
}

func (b *buffer) free() {
	if b.mapping != nil {
		_ = b.mapping.Free() // unmapping a whole mapping cannot fail
	} else {
		scratch.Put(b.bytes)
	}
}
