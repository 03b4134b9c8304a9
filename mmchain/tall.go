package mmchain

import (
	"fmt"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/kernel"
)

// tallReader multiplies several blocks of a packed, dense X at a time. Where rows are very long a block has only one or two, and
// by itself would read all of V, and of the accumulator, for those.
type tallReader[T blas.Float] struct {
	*packedReader[T]
	cols int
	held []T
	rows rowRange // that held has
}

func (r *tallReader[T]) fetchRows(at *visit) (blas.Matrix[T], error) {
	x := blas.Matrix[T]{Rows: at.height(), Cols: r.cols, Stride: r.cols, Data: r.held[:at.height()*r.cols]}
	for block, rest := at.Block, x.Data; len(rest) > 0 && r.rows != at.rows; block++ {
		b, full, err := r.fetch(block)
		if err != nil {
			return x, err
		}
		own := rest[:b.Entries]
		if rest = rest[b.Entries:]; full.Data == nil && len(b.Values()) > 0 {
			return x, fmt.Errorf("mmchain: %w: block %d has every element, but is stored as a sparse one", ErrCorrupt, block)
		}
		for i := copy(own, full.Data); i < len(own); i++ { // a very long row of ones is not marked as full
			own[i] = 1
		}
	}
	r.rows = at.rows
	r.pause()
	return x, nil
}

func (r *tallReader[T]) multiply(k *kernel.Set[T], at visit, v, z blas.Matrix[T]) error {
	x, err := r.fetchRows(&at)
	if err == nil {
		multiplyDense(k, x, v, z)
	}
	return err
}

func (r *tallReader[T]) accumulate(k *kernel.Set[T], at visit, z blas.Matrix[T], sum blas.Matrix[float64]) error {
	x, err := r.fetchRows(&at)
	if err == nil {
		accumulateDense(k, x, z, sum.Data, sum.Stride)
	}
	return err
}

func (r *tallReader[T]) accumulateSquares(_ *kernel.Set[T], at visit, z, sum blas.Matrix[float64]) error {
	x, err := r.fetchRows(&at)
	if err == nil {
		accumulateDenseSquares(x, z, sum)
	}
	return err
}
