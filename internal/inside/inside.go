// Package inside is what Ballast's own solvers need of an operator, beyond its exported methods: room in its plan for their
// vectors, a word with the other ranks, and passes that only they use.
package inside

import (
	"context"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/scalar"
)

// Needs is the memory of one solve, and its widest call.
type Needs struct {
	// Workspace is mapped for the solver. Heap is what it allocates itself, such as its results.
	Workspace, Heap int64
	// PerRow is the part of those two that grows with each row of X.
	PerRow      int64
	Width, Sums int
	Gram        bool
}

// Operator is the inside of an mmchain.Operator. On several ranks, all must make the same calls.
type Operator[T scalar.Float] interface {
	// Lease grows the plan, for which blocks may go to disk, until the workspace is closed.
	Lease(ctx context.Context, needs Needs) (*Workspace, error)

	// Whole returns the rows and the entries of all ranks, and the number of this rank's first row.
	Whole(ctx context.Context) (rows, entries, firstRow int64, err error)
	// Agree returns any rank's error, on all of them.
	Agree(ctx context.Context, err error) error
	// Gather returns each rank's numbers. Sum adds them up, in rank order, and needs equally many on each.
	Gather(ctx context.Context, values []float64) ([][]float64, error)
	Sum(ctx context.Context, values []float64) error

	// Moments sets the two halves of sums to Xᵀw and (X∘X)ᵀw, all in float64. A nil w is ones.
	Moments(ctx context.Context, sums []float64, w []T) error
	// Deviations sets the three thirds of sums to each column's Σ(x − centre), Σ(x − centre)² and count, over its stored entries.
	Deviations(ctx context.Context, sums, centres []float64) error
	// SampledGram is Gram on one block of rows in so many. It sets sums to Xᵀw for those rows, and then Σw.
	SampledGram(ctx context.Context, dst blas.Matrix[T], sums []float64, w []T, oneIn int) error
}

// Unwrap is set by package mmchain. It returns the Operator inside a *mmchain.Operator, or an error if that was never built.
var Unwrap func(operator any) (any, error)

// Of returns the inside of a *mmchain.Operator[T].
func Of[T scalar.Float, Exported any](operator *Exported) (Operator[T], error) {
	engine, err := Unwrap(operator)
	if err != nil {
		return nil, err
	}
	return engine.(Operator[T]), nil
}
