package packed

import (
	"errors"
	"math"

	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/scalar"
)

// verify checks all that the kernels trust, for a block of the given rows and entries in a matrix of cols columns.
func verify[T scalar.Float](bytes []byte, rows, entries, cols int64) error {
	h := HeaderOf(bytes)
	switch {
	case int64(h.Height) != rows || int64(h.Entries) != entries || int64(h.Cols) > cols:
		return errors.New("its dimensions disagree with the directory")
	case h.Height > mostHeight:
		return errors.New("it has too many rows")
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
		return errors.New("it has too many groups, rows or entries")
	}
	b := view[T](bytes)
	filled := int64(0)
	for _, g := range b.groups {
		if filled += int64(g.Rows); g.Rows == 0 || g.Length == 0 || g.Length > h.Cols || filled > rows {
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

// allBelow reports whether each number of so many bits is less than limit, a word at a time. Adding to the low bits of
// each carries into its top bit where they reach the limit's low bits.
func allBelow(numbers []byte, bits uint, limit uint32) bool {
	half, each := uint64(1)<<(bits-1), math.MaxUint64/(uint64(1)<<bits-1)
	var tail [4]uint64
	whole := memory.As[[4]uint64](numbers)
	copy(memory.BytesOf(tail[:]), numbers[len(memory.BytesOf(whole)):])
	tops, bad := each*half, uint64(0)
	for _, words := range [...][][4]uint64{whole, {tail}} {
		if uint64(limit) <= half {
			bad |= topOrCarry(words, each*(half-uint64(limit)))
		} else {
			bad |= topAndCarry(words, ^tops, each*(2*half-uint64(limit)))
		}
	}
	return bad&tops == 0 || len(numbers) == 0
}

// topOrCarry needs no mask: only a number that is bad already can carry into the next.
func topOrCarry(words [][4]uint64, bias uint64) (bad uint64) {
	for i := range words {
		w := &words[i]
		bad |= (w[0] | (w[0] + bias)) | (w[1] | (w[1] + bias)) | (w[2] | (w[2] + bias)) | (w[3] | (w[3] + bias))
	}
	return bad
}

func topAndCarry(words [][4]uint64, low, bias uint64) (bad uint64) {
	for i := range words {
		w := &words[i]
		bad |= w[0]&(w[0]&low+bias) | w[1]&(w[1]&low+bias) | w[2]&(w[2]&low+bias) | w[3]&(w[3]&low+bias)
	}
	return bad
}
