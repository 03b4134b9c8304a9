package solve

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/krylov"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/span"
)

// judge is what differs between the searches for eigenvalues and for singular values.
type judge[T blas.Float] interface {
	target(r *ritz, i int) (allowed, unit float64)
	// resolved returns how many of a run's values, from the first, are not lost in its rounding errors.
	resolved(r *ritz) int
	// check makes a fresh product of some rows that follow the locked ones.
	check(ctx context.Context, rows span.Span) ([]finding, error)
	// accuracy returns the error that a value may have.
	accuracy() float64
}

// finding is an approximate eigenvalue or singular value, with its true relative residual.
type finding struct {
	value, residual float64
	isAccurate      bool
}

// search collects the k greatest values. It locks what passes its check, and runs again for the rest.
//
// A block of b vectors can find only b copies of a repeated value. So where a run has found as many as it could, further runs
// look for others, until one finds nothing greater than the kth.
type search[T blas.Float] struct {
	*lanczos[T]
	judge judge[T]
	k     int
	found []finding // for the first rows of the basis, the greatest first
}

// complete leaves k findings with their rows, also with an ErrNotConverged.
func (s *search[T]) complete(ctx context.Context) error {
	const mostIdleRuns = 2
	doubtful := math.Inf(-1) // the greatest value that may have more copies
	for idle := 0; s.locked < s.k || s.locked < s.n && doubtful > s.found[s.k-1].value+s.judge.accuracy(); {
		if s.locked == s.k && s.Steps >= s.MaxSteps {
			return s.giveUp(nil)
		}
		wanted := min(cmp.Or(s.k-s.locked, s.block), s.n-s.locked)
		r, err := s.run(ctx, wanted, s.judge.target)
		if err != nil {
			return err
		}
		findings, err := s.checkAll(ctx, wanted)
		if err != nil {
			return err
		}
		passed := 0
		for passed < min(wanted, s.judge.resolved(&r)) && findings[passed].isAccurate {
			passed++
		}
		if idle++; passed > 0 {
			if idle = 0; math.IsInf(doubtful, -1) {
				doubtful = s.repeated(findings[:passed], min(wanted, s.block))
			} else { // any lesser value may be repeated too, so only the greatest that was left is a bound
				doubtful = findings[0].value
			}
		}
		if passed < wanted && s.Steps >= s.MaxSteps || idle == mostIdleRuns {
			return s.giveUp(findings)
		}
		s.lock(findings[:passed])
	}
	return nil
}

func (s *search[T]) giveUp(findings []finding) error {
	s.lock(findings)
	return s.failure()
}

// checkAll checks so many rows after the locked ones.
func (s *search[T]) checkAll(ctx context.Context, count int) (all []finding, err error) {
	for from := s.locked; from < s.locked+count; from += s.checked {
		findings, err := s.judge.check(ctx, span.Of(from, min(from+s.checked, s.locked+count)))
		if s.Passes++; err != nil {
			return nil, err
		}
		all = append(all, findings...)
	}
	if slices.ContainsFunc(all, func(f finding) bool { return !scalar.IsFinite(f.value) || math.IsNaN(f.residual) }) {
		return nil, krylov.ErrOverflow
	}
	return all, nil
}

// repeated returns the greatest value that has so many copies.
func (s *search[T]) repeated(findings []finding, copies int) float64 {
	const closeness = 100 // values may be so many errors apart, and a mixture of their vectors still pass for either
	for i := 0; i+copies <= len(findings); i++ {
		if findings[i].value-findings[i+copies-1].value <= closeness*s.judge.accuracy() {
			return findings[i].value
		}
	}
	return math.Inf(-1)
}

// lock adds findings for the rows after the locked ones, and keeps the greatest k of all in order.
func (s *search[T]) lock(findings []finding) {
	for _, f := range findings {
		s.found = append(s.found, f)
		for i := len(s.found) - 1; i > 0 && s.found[i-1].value < s.found[i].value; i-- {
			s.found[i-1], s.found[i] = s.found[i], s.found[i-1]
			blas.Swap(s.row(i-1), s.row(i))
		}
	}
	s.found = s.found[:min(len(s.found), s.k)]
	s.locked, s.Residual = len(s.found), 0
	for _, f := range s.found {
		s.Residual = max(s.Residual, f.residual)
	}
}

// results returns the values, and the vectors as columns. Each vector gets lapack's sign: its first element that is at least 0.99
// times the largest, in size, is positive.
func (s *search[T]) results() (values []float64, vectors blas.Matrix[T]) {
	for i, f := range s.found {
		values = append(values, f.value)
		row := s.row(i)
		large := T(0.99 * math.Abs(float64(row[blas.Iamax(row)])))
		if row[slices.IndexFunc(row, func(x T) bool { return max(x, -x) >= large })] < 0 {
			blas.Scal(-1, row)
		}
	}
	vectors = blas.NewMatrix[T](s.n, len(s.found))
	blas.CopyMatrix(blas.Trans, s.rows(span.Of(0, len(s.found))), vectors)
	return values, vectors
}

// residuals returns ‖A·v − λ·v‖ for some rows v, whose products times the factor are in the rows from spare on. It leaves out
// the parts along so many of the first rows, and overwrites the products. lambdas are without the factor.
func (l *lanczos[T]) residuals(rows span.Span, spare int, lambdas []float64, apart int) []float64 {
	norms, earlier, along := make([]float64, rows.Len()), l.rows(span.Of(0, apart)), make([]T, apart)
	for i, lambda := range lambdas {
		product := l.row(spare + i)
		blas.Axpy(T(-lambda*math.Abs(l.factor)), l.row(rows.From+i), product)
		blas.Gemv(blas.NoTrans, 1, earlier, product, 0, along)
		blas.Gemv(blas.Trans, -1, earlier, along, 1, product)
		norms[i] = blas.Nrm2(product) / math.Abs(l.factor)
	}
	return norms
}

// spareRows returns the first of the basis's rows that are free between runs.
func (l *lanczos[T]) spareRows() int { return len(l.data)/l.stride - l.checked }
