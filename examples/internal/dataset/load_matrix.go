package dataset

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"

	"github.com/ballast/ballast/blas/npy"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/blas/sparse/mtx"
	"github.com/ballast/ballast/mmchain"
	"github.com/ballast/ballast/mmchain/mpi"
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
	memory := m.available()
	source, err = openRows(file.Name, memory)
	if errors.Is(err, npy.ErrTooLarge) || errors.Is(err, mtx.ErrTooLarge) {
		err = fmt.Errorf("%w; such a file is read whole, in %d bytes of memory here, while .npy and LIBSVM files of any size are streamed", err, memory)
	}
	if err != nil || file.Labels == "" {
		return source, nil, err
	}
	if left := memory - source.heldBytes; int64(source.rows) > left/peakPerLabel {
		return source, nil, fmt.Errorf("%s: reading %d labels takes %d bytes each, but there are %d bytes of memory for them", file.Labels, source.rows, peakPerLabel, left)
	}
	if labels, err = readLabels(file.Labels, memory); err == nil && len(labels) != source.rows {
		err = fmt.Errorf("%s has %d labels, but %s has %d rows", file.Labels, len(labels), file.Name, source.rows)
	}
	return source, labels, err
}

// peakPerLabel allows for a list that grows, and for this rank's copy of its share.
const peakPerLabel = 24
