package blockfile

import (
	"context"
	"hash/crc32"
	"maps"
	"slices"
)

// vectorStep is the bytes between checks for cancellation.
const vectorStep = 1 << 20

// Names returns the vectors' names, sorted. Call [File.ReadDirectory] first.
func (f *File) Names() []string { return slices.Sorted(maps.Keys(f.vectors)) }

// ReadVector fills bytes with the named vector, which must be one of [File.Names].
func (f *File) ReadVector(ctx context.Context, name string, bytes []byte) error {
	v, checksum := f.vectors[name], uint32(0)
	for piece := range slices.Chunk(bytes, vectorStep) {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := ReadAt(f.source, piece, v.offset); err != nil {
			return err
		}
		v.offset, checksum = v.offset+int64(len(piece)), crc32.Update(checksum, crc32.IEEETable, piece)
	}
	if checksum != v.checksum {
		return corrupt("the checksum of the vector %q is wrong", name)
	}
	return nil
}
