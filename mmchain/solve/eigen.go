package solve

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/krylov"
	"github.com/ballast/ballast/internal/span"
	"github.com/ballast/ballast/mmchain"
)

// Pairs are eigenvalues, the most extreme first, with their vectors.
type Pairs[T blas.Float] struct {
	Values []float64
	// Vectors has an orthonormal column for each value, with the sign that package lapack gives.
	Vectors blas.Matrix[T]
}

// Largest returns the k greatest eigenvalues of a, counting sign and repeats, by the block Lanczos method. The residual, and the
// tolerance, are the greatest ‖A·v − λ·v‖ over an estimate of ‖A‖. No value is further than that from a true one.
func Largest[T blas.Float](ctx context.Context, a Symmetric[T], k int, o Options) (Pairs[T], Report, error) {
	return routinesFor[T]().eigen(ctx, a, k, 1, o)
}

// Smallest is [Largest] for the k least eigenvalues. It takes many steps where those are close together beside ‖A‖.
func Smallest[T blas.Float](ctx context.Context, a Symmetric[T], k int, o Options) (Pairs[T], Report, error) {
	return routinesFor[T]().eigen(ctx, a, k, -1, o)
}

func checkCount(k, most int, of string) error {
	if k < 0 || k > most {
		return fmt.Errorf("%w: k is %d, but the matrix has %d %s", mmchain.ErrShape, k, most, of)
	}
	return nil
}

// eigen finds the greatest eigenvalues of sign·A.
func eigen[T blas.Float](ctx context.Context, symmetric Symmetric[T], k int, sign float64, o Options) (pairs Pairs[T], _ Report, err error) {
	defer nameError(&err)
	e, mistake := newEffort[T](o)
	a, err := symmetric.system.open(ctx, func(n int) error { return cmp.Or(mistake, checkCount(k, n, "eigenvalues")) })
	if err != nil {
		return pairs, Report{}, err
	}
	if k == 0 {
		return Pairs[T]{Vectors: blas.NewMatrix[T](a.n, 0)}, Report{}, nil
	}
	sizes := sizesFor(k, a.n, a.host != nil)
	work, err := a.lease(ctx, lanczosNeeds[T](sizes, k, a.n))
	if err != nil {
		return pairs, Report{}, err
	}
	defer work.Close(&err)
	l := newLanczos[T](e, work, sizes, k, a.n)
	l.multiply, l.factor, l.mayBeAsymmetric = a.multiply, sign, true
	s := search[T]{lanczos: l, judge: &eigenJudge[T]{lanczos: l}, k: k}
	if err = s.complete(ctx); err == nil || errors.Is(err, ErrNotConverged) {
		pairs.Values, pairs.Vectors = s.results()
		blas.Scal(sign, pairs.Values)
	}
	return pairs, e.Report, err
}

type eigenJudge[T blas.Float] struct {
	*lanczos[T]
	norm float64 // a lower bound on ‖A‖
}

func (j *eigenJudge[T]) target(r *ritz, _ int) (allowed, unit float64) {
	j.norm = max(j.norm, r.size())
	// Half the tolerance leaves room for rounding. Below one rounding error the estimates mean nothing.
	return float64(max(j.Tolerance/2, j.epsilon) * j.norm), j.norm
}

func (*eigenJudge[T]) resolved(r *ritz) int { return len(r.values) }

func (j *eigenJudge[T]) accuracy() float64 { return j.allowed(j.norm, j.norm) }

func (j *eigenJudge[T]) check(ctx context.Context, rows span.Span) ([]finding, error) {
	spare := j.spareRows()
	if err := j.times(ctx, rows, spare, false); err != nil {
		return nil, err
	}
	values, findings := make([]float64, rows.Len()), make([]finding, rows.Len())
	for i := range values {
		v := j.row(rows.From + i)
		values[i] = krylov.Dot(v, j.row(spare+i)) / krylov.Dot(v, v) / max(j.factor, -j.factor)
	}
	for i, residual := range j.residuals(rows, spare, values, 0) {
		findings[i] = finding{values[i], ratio(residual, j.norm), residual <= j.accuracy()}
	}
	return findings, nil
}
