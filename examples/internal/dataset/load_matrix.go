package dataset

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime/debug"
	"slices"

	"github.com/dustin/go-humanize"

	"github.com/ballast/ballast/blas/npy"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/blas/sparse/mtx"
	"github.com/ballast/ballast/mmchain"
	"github.com/ballast/ballast/mmchain/mpi"
	"github.com/ballast/ballast/mmchain/plan"
)

// loadMatrix is for a NumPy or Matrix Market file. Every rank reads it, and keeps its share of the rows and of any labels.
func (m Machine) loadMatrix(ctx context.Context, file File) (*mmchain.Operator[float64], []float64, error) {
	source, labels, err := m.openMatrix(file)
	if err := m.World.Agree(err); err != nil {
		return nil, nil, err
	}
	first, end := m.World.Share(source.rows)
	if labels != nil && end-first < len(labels) {
		labels = slices.Clone(labels[first:end])
	}
	if m.parserBytes += source.heldBytes; m.Memory > 0 {
		debug.FreeOSMemory()
	}
	own := func(yield func(sparse.Vector[float64], error) bool) {
		i := 0
		for row, err := range source.each { // the last rank goes on to the file's end, where an archive has its checksum
			if err == nil && i == end || (err != nil || i >= first) && !yield(row, err) {
				return
			}
			i++
		}
	}
	op, err := mmchain.FromRows(ctx, own, append(m.options(labelBytes), mmchain.Columns(source.cols), mpi.Across(m.World))...)
	return op, labels, m.Explain(err)
}

func (m Machine) openMatrix(file File) (source rowSource, labels []float64, err error) {
	// A limit that is too small for any matrix gets the usual advice.
	if err := m.check(plan.Shape{Rows: 1, Cols: 1, NonZeros: 1}, 1); err != nil {
		return source, nil, err
	}
	source, err = openRows(file.Name, m.available())
	if errors.Is(err, npy.ErrTooLarge) || errors.Is(err, mtx.ErrTooLarge) {
		err = fmt.Errorf("%w; such a file is read whole, and -memory or the machine leaves %s for that, while .npy and LIBSVM files of any size are streamed",
			err, humanize.IBytesN(uint64(m.available()), 3))
	}
	if err != nil || file.Labels == "" {
		return source, nil, err
	}
	// Every rank reads all the labels, and then copies its share.
	const copies = 2
	m.parserBytes += source.heldBytes
	if err := m.check(plan.Shape{Rows: copies * int64(min(source.rows, math.MaxInt/copies)), Cols: 1}, 1); err != nil {
		return source, nil, fmt.Errorf("%s: %w", file.Labels, err)
	}
	labels, count, err := readLabels(file.Labels, source.rows)
	if err == nil && count != source.rows {
		err = fmt.Errorf("%s has %d labels, but %s has %d rows", file.Labels, count, file.Name, source.rows)
	}
	return source, labels, err
}
