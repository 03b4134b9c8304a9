package packed

import (
	"sync/atomic"

	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/rowblock"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/stack"
	"github.com/ballast/ballast/internal/tuning"
)

const (
	// batchBlocks are several huge pages, so that threads seldom wait for the same one.
	batchBlocks = 128
)

// CutCSR emits the blocks that a [Packer] would, but in batches, on all threads, and without a copy of the rows.
// A structure that is no longer valid gives [rowblock.ErrChanged].
func CutCSR[T scalar.Float](cols int, rowPtr []int64, index []int32, values []T, maxHeight int, emit Emit[T]) error {
	drafts, start := make([]Draft[T], min(batchBlocks, len(rowPtr)-1)), int64(0)
	for len(rowPtr) > 1 {
		job := measuring[T]{drafts: drafts[:0], cols: cols, failed: new(atomic.Bool)}
		for ; len(job.drafts) < len(drafts) && len(rowPtr) > 1; job.drafts = drafts[:len(job.drafts)+1] {
			o, ok := firstBlock(start, rowPtr[1:], index, cols, maxHeight)
			if !ok || rowPtr[0] != start {
				return rowblock.ErrChanged
			}
			drafts[len(job.drafts)].take(o, start, rowPtr[:o.height+1], index, values)
			rowPtr, start = rowPtr[o.height:], start+o.entries
		}
		if pool.Run(&job, len(job.drafts), teamFor(job.drafts, tuning.NanosPerEntryMeasured)); job.failed.Load() {
			return rowblock.ErrChanged
		}
		if err := emit(job.drafts); err != nil {
			return err
		}
	}
	if start != int64(len(index)) {
		return rowblock.ErrChanged
	}
	return nil
}

// firstBlock outlines the block whose first row runs from start to ends[0]. It reports false for a row that cannot be
// one of a matrix with so many columns.
func firstBlock(start int64, ends []int64, index []int32, matrixCols, maxHeight int) (o outline, ok bool) {
	for _, end := range ends {
		if end < start || end > int64(len(index)) {
			return o, false
		}
		length, cols := end-start, colsOf(index[start:end])
		if length > cols || cols > int64(matrixCols) {
			return o, false
		}
		if !o.hasRoom(length, cols, maxHeight) {
			break
		}
		o, start = o.with(length, cols), end
	}
	return o, true
}

func teamFor[T scalar.Float](drafts []Draft[T], nanosPerEntry float64) pool.Team {
	entries := 0.0
	for i := range drafts {
		entries += float64(drafts[i].Entries)
	}
	return pool.Plan(float64(entries * nanosPerEntry))
}

// measuring is the job that completes the headers of a batch of drafts. It also checks that the borrowed indices still
// increase, since a full block is recognised by its size alone.
type measuring[T scalar.Float] struct {
	drafts []Draft[T]
	cols   int
	failed *atomic.Bool
}

func (m *measuring[T]) Do(i int) {
	d := &m.drafts[i]
	if sorted, _ := rowblock.CheckIndices(d.rowPtr, d.index, m.cols); !sorted || !d.measure() {
		m.failed.Store(true)
	}
}

type encoding[T scalar.Float] struct {
	drafts []Draft[T]
	blocks [][]byte
	failed *atomic.Bool
}

func (e *encoding[T]) Do(i int) {
	if e.drafts[i].Encode(e.blocks[i]) != nil {
		e.failed.Store(true)
	}
}

// encodeAll writes each draft into its block, on all threads.
func encodeAll[T scalar.Float](drafts []Draft[T], blocks [][]byte) error {
	job := encoding[T]{drafts, blocks, new(atomic.Bool)}
	stack.Escape(job.failed) // or helpers could not see it
	if pool.Run(&job, len(drafts), teamFor(drafts, tuning.NanosPerEntryEncoded)); job.failed.Load() {
		return rowblock.ErrChanged
	}
	return nil
}
