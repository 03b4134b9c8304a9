package inside

import (
	"context"
	"errors"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/account"
	"github.com/ballast/ballast/internal/footprint"
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/scalar"
)

const cacheLine = 64

// Workspace is a solver's vectors. A large one is outside the Go heap, so that Close frees it at once.
type Workspace struct {
	block   *memory.Block
	rest    []byte
	release func() error
}

// NewWorkspace returns so many bytes, for which the caller has reserved. release gives that back, at the latest in Close.
func NewWorkspace(bytes int64, release func() error) (*Workspace, error) {
	const heapBytes = 256 << 10
	w := &Workspace{release: release}
	if bytes <= heapBytes {
		w.block = memory.NewHeapBlock(int(bytes))
	} else if err := memory.Probe(bytes); err != nil {
		return nil, errors.Join(err, release())
	} else if w.block, err = memory.NewBlock(int(bytes)); err != nil {
		return nil, errors.Join(err, release())
	}
	w.rest = w.block.Bytes
	return w, nil
}

// Reserve is [Operator.Lease] for a solve that has no operator. It takes from the default root.
func Reserve(ctx context.Context, needs Needs) (*Workspace, error) {
	reserved := account.Lasting(nil)
	if err := reserved.Take(ctx, footprint.Sum(needs.Workspace, needs.Heap)); err != nil {
		reserved.Close()
		return nil, err
	}
	return NewWorkspace(needs.Workspace, func() error {
		reserved.Close()
		return nil
	})
}

// Close frees the vectors and their reservation, and adds any failure to *err. It is meant to be deferred.
func (w *Workspace) Close(err *error) {
	if failure := errors.Join(w.block.Free(), w.release()); failure != nil {
		*err = errors.Join(*err, failure)
	}
}

// Bytes returns what Take uses for the product of some counts.
func Bytes[E scalar.Float](counts ...int) int64 {
	bytes := int64(scalar.Size[E]())
	for _, n := range counts {
		bytes = footprint.Product(bytes, int64(n))
	}
	return footprint.RoundUp(bytes, cacheLine)
}

// Take returns n zeros.
func Take[E scalar.Float](w *Workspace, n int) []E {
	bytes := w.rest[:Bytes[E](n)]
	w.rest = w.rest[len(bytes):]
	return memory.As[E](bytes)[:n:n]
}

// TakeMatrix returns a compact matrix of zeros.
func TakeMatrix[E scalar.Float](w *Workspace, rows, cols int) blas.Matrix[E] {
	return Compact(rows, cols, Take[E](w, rows*cols))
}

// Compact returns the first elements of data as a matrix.
func Compact[E scalar.Float](rows, cols int, data []E) blas.Matrix[E] {
	return blas.Matrix[E]{Rows: rows, Cols: cols, Stride: max(cols, 1), Data: data[:rows*cols]}
}
