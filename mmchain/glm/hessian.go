package glm

import (
	"context"
	"errors"
	"math"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/footprint"
	"github.com/ballast/ballast/internal/inside"
	"github.com/ballast/ballast/internal/krylov"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/tuning"
	"github.com/ballast/ballast/lapack"
)

// sketch is an approximation M to the Hessian, which can be inverted: a Gram matrix for few columns, and otherwise a diagonal.
// For a softmax it is the same for every class. Adding one vector to all columns of W does not change the loss, and the steps stay
// out of those useless directions only then.
//
// An intercept is eliminated by centring the columns on their means, weighted by the curvature. What is left is S + λI.
type sketch[T blas.Float] struct {
	*objective[T]
	rows int64 // of all ranks

	total          float64   // of the curvature
	means, squares []float64 // squares is the diagonal of XᵀCX. Means are zero without an intercept.
	spread         float64   // the length of the columns' deviations
	diagonal       []float64 // of S + λI, or its square roots beside a factor
	centred        []float64 // n×k

	gram blas.Matrix[T] // has no data unless it is used
	// A Gram matrix is of one block of rows in oneIn, and is then magnified to stand for them all.
	oneIn     int
	magnified float64
	scaled    blas.Matrix[float64]
	factor    lapack.Cholesky[float64]
	// isSound says that M is the Hessian of those rows, and that its inverse is accurate.
	isSound bool
}

// usesGram reports whether X has so few columns that a Gram matrix is worth its time and its memory.
func usesGram(rows, cols, entries int64) bool {
	const few, fewIfDense = 256, 2048
	fullness := float64(entries) / float64(rows) / float64(cols)
	return cols > 0 && (cols <= few || cols <= fewIfDense && rows >= cols && float64(fullness*fullness)*tuning.PairsPerWork >= 1)
}

// sketchNeeds returns the memory of one for an n×k W.
func sketchNeeds[T blas.Float](n, k int, gram bool) inside.Needs {
	needs := inside.Needs{Gram: gram, Sums: 2 * n, Workspace: footprint.Sum(inside.Bytes[float64](2, n+1), inside.Bytes[float64](n), inside.Bytes[float64](n+1, k))}
	if gram {
		needs.Workspace, needs.Heap = footprint.Sum(needs.Workspace, inside.Bytes[T](n, n), inside.Bytes[float64](n, n)), inside.Bytes[float64](2, n+8, n+8)
	}
	return needs
}

func newSketch[T blas.Float](o *objective[T], work *inside.Workspace, rows int64, gram bool) *sketch[T] {
	// With so many rows for each column, a sample's eigenvalues are within a tenth of the whole's.
	const rowsPerColumn, leastRows, leastSaving = 400, 30_000, 3
	n, sums := o.n, inside.Take[float64](work, 2*(o.n+1))
	s := &sketch[T]{objective: o, rows: rows, means: sums[:n], squares: sums[n : 2*n], oneIn: 1, magnified: 1}
	s.diagonal, s.centred = inside.Take[float64](work, n), inside.Take[float64](work, (n+1)*o.k)[:n*o.k]
	if gram {
		s.gram, s.scaled = inside.TakeMatrix[T](work, n, n), inside.TakeMatrix[float64](work, n, n)
		// A Gaussian fit needs only one Gram matrix, and then only one step.
		if oneIn := rows / int64(max(rowsPerColumn*n, leastRows)); oneIn >= leastSaving && o.family != Gaussian {
			s.oneIn = int(min(oneIn, math.MaxInt32))
		}
	}
	return s
}

// update makes it that of the last evaluation, in one pass.
func (s *sketch[T]) update(ctx context.Context, at *point) error {
	s.total = max(blas.Asum(at.curvatures)/float64(s.k), scalar.LeastNormal[T]())
	if s.report.Passes++; s.gram.Data != nil {
		return s.updateGram(ctx)
	}
	if err := s.host.Moments(ctx, s.means[:2*s.n], s.curvature); err != nil {
		return err
	}
	if err := s.centre(scalar.Epsilon[float64]()); err != nil {
		return err
	}
	krylov.ClipDiagonal(s.diagonal, s.centred[:s.n], s.rows, s.lambda)
	return nil
}

// centre turns the column sums into means, and sets the diagonal of S. Where centring leaves only rounding errors, as of a
// constant column, to divide by those would magnify them, so that column keeps its whole length.
func (s *sketch[T]) centre(epsilon float64) error {
	const roundings = 64
	deviations := 0.0
	for j, square := range s.squares {
		if !scalar.IsFinite(square + s.lambda) {
			return krylov.ErrOverflow
		}
		if s.means[j] /= s.total; !s.hasIntercept {
			s.means[j] = 0
		}
		s.diagonal[j] = square - float64(s.total*s.means[j]*s.means[j])
		lost := float64((roundings + math.Sqrt(float64(s.rows))) * epsilon * square)
		if deviations += max(s.diagonal[j], lost) / s.total; s.diagonal[j] <= lost {
			s.diagonal[j] = square
		}
	}
	s.spread = math.Sqrt(deviations)
	return nil
}

func (s *sketch[T]) updateGram(ctx context.Context) error {
	n := s.n
	if err := s.host.SampledGram(ctx, s.gram, s.means[:n+1], s.curvature, s.oneIn); err != nil {
		return err
	}
	if s.magnified = s.total / s.squares[0]; s.oneIn == 1 { // squares[0] follows the means, and has the sample's curvature for now
		s.magnified = 1
	} else if !(s.magnified < 1e3*float64(s.oneIn)) || s.missesAColumn() { // the rows that matter are elsewhere
		s.oneIn, s.report.Passes = 1, s.report.Passes+1
		return s.updateGram(ctx)
	}
	for j := range n {
		s.means[j], s.squares[j] = float64(s.magnified*s.means[j]), float64(s.magnified*float64(s.gram.Row(j)[j]))
	}
	if err := s.centre(scalar.Epsilon[T]()); err != nil {
		return err
	}
	// Rounding may have made S indefinite. A multiple of XᵀCX's diagonal covers that.
	const growth, margin = 100, 100
	shift := float64(8 * math.Sqrt(float64(n)) * scalar.Epsilon[T]())
	err := s.factorise(shift)
	for ; errors.Is(err, lapack.ErrNotPositiveDefinite) && shift < 1; err = s.factorise(shift) {
		shift = float64(shift * growth)
	}
	if err != nil {
		return krylov.ErrOverflow
	}
	// The factor is of a matrix whose diagonal is 1, so the shift has moved its eigenvalues by up to this.
	moved := 0.0
	for j, root := range s.diagonal {
		moved = max(moved, shift*s.squares[j]/root/root)
	}
	s.isSound = s.k == 1 && moved*s.factor.Cond() <= 1.0/margin
	return nil
}

// missesAColumn reports whether neither the Gram matrix nor the penalty gives some column a scale.
func (s *sketch[T]) missesAColumn() bool {
	for j := range s.n {
		if float64(s.gram.Row(j)[j])+s.lambda < krylov.LeastSquare[T]() {
			return true
		}
	}
	return false
}

// factorise takes S + λI + shift·diag(XᵀCX), scaled to a diagonal of ones. A column that is all zeros gets a 1 too.
func (s *sketch[T]) factorise(shift float64) error {
	for i := range s.n {
		from, row := s.gram.Row(i), s.scaled.Row(i)
		for j := i; j < s.n; j++ {
			row[j] = float64(s.magnified*float64(from[j])) - float64(s.total*s.means[i]*s.means[j])
		}
		if row[i] = max(row[i], 0) + s.lambda + float64(shift*s.squares[i]); row[i] == 0 {
			row[i] = 1
		}
		s.diagonal[i] = math.Sqrt(row[i])
	}
	for i, root := range s.diagonal {
		for j, row := i, s.scaled.Row(i); j < s.n; j++ {
			row[j] = row[j] / root / s.diagonal[j]
		}
	}
	return s.factor.Factorize(s.scaled)
}

// solve sets dst = M⁻¹·r.
func (s *sketch[T]) solve(_ context.Context, dst, r []T) error {
	k, ofIntercepts := s.k, r[s.n*s.k:]
	divide := func() { // an unknown that the loss does not involve stays at zero
		for j, d := range s.diagonal {
			for c := j * k; c < (j+1)*k; c++ {
				if s.centred[c] /= d; d == 0 {
					s.centred[c] = 0
				}
			}
		}
	}
	for j, mean := range s.means {
		for c, ofIntercept := range ofIntercepts {
			s.centred[j*k+c] = float64(r[j*k+c]) - float64(mean*float64(ofIntercept))
		}
	}
	if divide(); s.gram.Data != nil {
		if z := inside.Compact(s.n, k, s.centred); s.factor.Solve(z, z) != nil {
			return krylov.ErrOverflow
		}
		divide()
	}
	for c, ofIntercept := range ofIntercepts {
		intercept := float64(ofIntercept) / s.total
		for j, mean := range s.means {
			dst[j*k+c] = T(s.centred[j*k+c])
			intercept -= float64(mean * s.centred[j*k+c])
		}
		dst[s.n*k+c] = T(intercept)
	}
	s.removeCommon(dst)
	return nil
}

// gapBound returns at least ½rᵀH⁻¹r, which for a gradient is how far the objective is above its minimum. H is at least λI, once
// the intercepts are eliminated. The means may be those of an earlier point, which has moved them by less than their deviations.
func (s *sketch[T]) gapBound(r []T, at *point) float64 {
	if s.lambda == 0 {
		return math.Inf(1)
	}
	k, length, gap := s.k, blas.Nrm2(r), 0.0
	if ofIntercepts := r[s.n*k:]; s.hasIntercept {
		length = 0
		for c, value := range ofIntercepts {
			ofIntercept := float64(value)
			gap += float64(ofIntercept * ofIntercept / max(at.curvatures[c], scalar.LeastNormal[T]()))
			for j, mean := range s.means {
				centred := float64(r[j*k+c]) - float64(mean*ofIntercept)
				length += float64(centred * centred)
			}
		}
		length = math.Sqrt(length) + float64(s.spread*blas.Nrm2(ofIntercepts))
	}
	return float64((gap + float64(length/s.lambda*length)) / 2)
}

// inUnitsOfColumns returns Σ d·v², and Σ v²/d, for the diagonal d of the Hessian. Neither depends on the columns' units.
// The first is for coefficients, and the second for a gradient.
func (s *sketch[T]) inUnitsOfColumns(v []T) (timesDiagonal, overDiagonal float64) {
	for j := range s.n + 1 {
		d := s.total
		if j < s.n {
			d = s.squares[j] + s.lambda
		}
		for _, value := range v[j*s.k:][:s.k] {
			if square := float64(float64(value) * float64(value)); d > 0 {
				timesDiagonal, overDiagonal = timesDiagonal+float64(square*d), overDiagonal+square/d
			} else if square > 0 { // the curvature has underflowed, or was sampled elsewhere
				overDiagonal = math.Inf(1)
			}
		}
	}
	return timesDiagonal, overDiagonal
}
