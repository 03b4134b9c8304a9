package dataset

import (
	"context"
	"errors"

	"github.com/ballast/ballast/mmchain"
)

// Matrix is this rank's rows of X, with the size of the whole.
type Matrix struct {
	*mmchain.Operator[float64]
	AllRows, AllEntries int64
}

// count adds up the rows and entries of all ranks, and returns op with those totals. On an error it closes op.
func (m Machine) count(ctx context.Context, op *mmchain.Operator[float64]) (Matrix, error) {
	own := op.Plan().Problem.X
	all := []float64{float64(own.Rows), float64(own.NonZeros)}
	if err := m.World.Sum(ctx, all); err != nil {
		return Matrix{}, errors.Join(err, op.Close())
	}
	return Matrix{op, int64(all[0]), int64(all[1])}, nil
}
