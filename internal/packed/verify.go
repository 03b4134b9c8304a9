package packed

import (
	"errors"
	"math"

	"github.com/ballast/ballast/internal/footprint"
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/scalar"
)

// verify checks all that the kernels trust, for a block of the given rows and entries in a matrix of cols columns.
func verify[T scalar.Float](bytes []byte, rows, entries, cols int64) error {
	h := HeaderOf(bytes)
	switch {
	case int64(h.Height) != rows || int64(h.Entries) != entries || int64(h.Cols) > cols:
		return errors.New("its dimensions disagree with the directory")
	case h.Flags&^(allOnes|full) != 0:
		return errors.New("it has unknown flags")
	case h.Size(scalar.Size[T]()).Total() != int64(len(bytes)):
		return errors.New("its size disagrees with its header")
	case h.has(full):
		if entries == 0 || rows*int64(h.Cols) != entries || h.has(allOnes) && entries > mostFullOnes {
			return errors.New("it has the wrong number of entries for a full block")
		}
		return nil
	case h.Groups > h.FilledRows || h.FilledRows > h.Height || h.FilledRows > 1 && entries > mostSparseEntries || entries > math.MaxInt32:
		return errors.New("it has too many rows or entries")
	}
	b := view[T](bytes)
	filled := int64(0)
	for _, g := range b.groups {
		if filled += int64(g.Rows); g.Rows == 0 || g.Length == 0 || filled > rows {
			return errors.New("a group of rows is empty or too large")
		}
		entries -= int64(g.Rows) * int64(g.Length)
	}
	switch {
	case filled != int64(h.FilledRows) || entries != 0:
		return errors.New("its groups of rows disagree with its header")
	case !allBelow(memory.BytesOf(b.numbers), 16, h.Height):
		return errors.New("a row number is out of range")
	case !allBelow(b.index, 8<<h.indexShift(), h.Cols):
		return errors.New("a column index is out of range")
	}
	return nil
}

// allBelow reports whether each number of so many bits is less than limit. It adds 2^bits − limit to every second one
// in a word at once, so that any that is too large carries into the gap above it.
func allBelow(numbers []byte, bits uint, limit uint32) bool {
	alternate := uint64(0)
	for shift := uint(0); shift < 64; shift += 2 * bits {
		alternate |= 1 << shift
	}
	mask, bias, carries := alternate*(1<<bits-1), alternate*(1<<bits-uint64(limit)), uint64(0)
	check := func(word uint64) { carries |= (word&mask + bias) | (word>>(bits&63)&mask + bias) }
	for _, word := range memory.As[uint64](numbers) {
		check(word)
	}
	var tail [1]uint64
	if copy(memory.BytesOf(tail[:]), numbers[len(numbers)&^(footprint.Alignment-1):]) > 0 {
		check(tail[0])
	}
	return carries&^mask == 0
}
