package packed

import (
	"errors"
	"sync/atomic"

	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/rowblock"
	"github.com/ballast/ballast/internal/scalar"
)

const (
	// batchBlocks are several huge pages, so that threads seldom wait for the same one.
	batchBlocks = 128

	measuringNanos, encodingNanos = 1, 4 // for each entry
)

// ErrIndices is the error for a row whose indices are out of order or out of range.
var ErrIndices = errors.New("indices out of order or out of range")

// CutCSR emits the blocks that a [Packer] would, but in batches, on all threads, and without a copy of the rows.
func CutCSR[T scalar.Float](cols int, rowPtr []int64, index []int32, values []T, maxHeight int, emit Emit[T]) error {
	drafts := make([]Draft[T], min(batchBlocks, len(rowPtr)-1))
	for len(rowPtr) > 1 {
		job := measuring[T]{drafts: drafts[:0], cols: cols, failed: new(atomic.Bool)}
		for ; len(job.drafts) < len(drafts) && len(rowPtr) > 1; job.drafts = drafts[:len(job.drafts)+1] {
			o := firstBlock(rowPtr, index, maxHeight)
			drafts[len(job.drafts)].take(o, rowPtr[:o.height+1], index, values)
			rowPtr = rowPtr[o.height:]
		}
		if pool.Run(&job, len(job.drafts), teamFor(job.drafts, measuringNanos)); job.failed.Load() {
			return ErrIndices
		}
		if err := emit(job.drafts); err != nil {
			return err
		}
	}
	return nil
}

func firstBlock(rowPtr []int64, index []int32, maxHeight int) (o outline) {
	for i, end := range rowPtr[1:] {
		row := index[rowPtr[i]:end]
		length, cols := int64(len(row)), colsOf(row)
		if !o.hasRoom(length, cols, maxHeight) {
			break
		}
		o = o.with(length, cols)
	}
	return o
}

func teamFor[T scalar.Float](drafts []Draft[T], nanosPerEntry float64) pool.Team {
	entries := 0.0
	for i := range drafts {
		entries += float64(drafts[i].Entries)
	}
	return pool.Plan(entries * nanosPerEntry)
}

// measuring also checks the indices, which are borrowed, and which the kernels will trust.
type measuring[T scalar.Float] struct {
	drafts []Draft[T]
	cols   int
	failed *atomic.Bool
}

func (m *measuring[T]) Do(i int) {
	d := &m.drafts[i]
	if sorted, _ := rowblock.CheckIndices(d.rowPtr, d.index, m.cols); sorted {
		d.measure()
	} else {
		m.failed.Store(true)
	}
}

type encoding[T scalar.Float] struct {
	drafts []Draft[T]
	blocks [][]byte
}

func (e *encoding[T]) Do(i int) { e.drafts[i].Encode(e.blocks[i]) }
