package lapack

import (
	"cmp"
	"math"
	"slices"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/factor"
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/registry"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/spectral"
)

// spectrum is the state of any decomposition into values and vectors. Like factors, it has few methods.
type spectrum[T blas.Number] struct {
	exists      bool
	reals       []float64
	values      []complex128
	order       []int // of values, when sorted
	rank        int
	left, right vectors[T] // Schur keeps T on the left
}

// vectors is a matrix that may have been skipped.
type vectors[T blas.Number] struct {
	exist  bool
	matrix blas.Matrix[T]
}

func (s *spectrum[T]) mustExist() {
	if !s.exists {
		panic(errNoFactors)
	}
}

var errNoVectors = failure(ErrNoFactors, "those vectors were not asked for")

// resized returns n elements of any value, in x's memory if there is room.
func resized[E any](x []E, n int) []E {
	if n > cap(x) {
		return memory.Make[E](n)
	}
	return x[:n]
}

// place makes room for vectors if they are wanted. The result is without Data if they are not, or have no elements.
func place[T blas.Number](v *vectors[T], isWanted bool, rows, cols int) factor.Block[T] {
	if v.exist = isWanted; !isWanted {
		return factor.Block[T]{}
	}
	stride := factor.StrideFor[T](rows, cols)
	v.matrix = blas.Matrix[T]{Rows: rows, Cols: cols, Stride: stride, Data: resized(v.matrix.Data, rows*stride)}
	return blockOf(&v.matrix)
}

// conclude turns an outcome into an error. part is that of A which was used.
func conclude[T blas.Number](s *spectrum[T], outcome spectral.Outcome, a *blas.Matrix[T], part blas.Uplo) error {
	switch outcome {
	case spectral.NotFinite:
		return findNotFinite("A", a, part)
	case spectral.Overflowed:
		return failure(ErrNotFinite, "A is so large that its values overflow")
	case spectral.NotConverged:
		return failure(ErrNotConverged, "A is %d×%d", a.Rows, a.Cols)
	default:
		s.exists = true
		return nil
	}
}

func factorizeEigenSym[T blas.Number](s *spectrum[T], half blas.Uplo, hasVectors bool, a blas.Matrix[T]) error {
	s.exists = false
	half, err := checkTriangle(half)
	if err = cmp.Or(checkSquare("A", &a), err); err != nil {
		return err
	}
	s.reals = resized(s.reals, a.Rows)
	outcome := spectral.Symmetric(registry.Sparing(), half == blas.Upper, blockOf(&a), s.reals, place(&s.right, hasVectors, a.Rows, a.Rows))
	return conclude(s, outcome, &a, half)
}

func factorizeSVD[T blas.Number](s *spectrum[T], hasVectors, isFull bool, tolerance float64, a blas.Matrix[T]) error {
	s.exists = false
	if err := cmp.Or(checkMatrix("A", &a), checkTolerance(tolerance)); err != nil {
		return err
	}
	m, n := a.Rows, a.Cols
	s.reals = resized(s.reals, min(m, n))
	ofU, ofV := len(s.reals), len(s.reals)
	if isFull {
		ofU, ofV = m, n
	}
	svd := spectral.SVD[T]{M: m, N: n, Values: s.reals, U: place(&s.left, hasVectors, m, ofU), VH: place(&s.right, hasVectors, ofV, n), IsFull: isFull}
	err := conclude(s, svd.Solve(registry.Sparing(), blockOf(&a)), &a, whole)
	tolerance = cmp.Or(tolerance, factor.RankTolerance[T](m, n))
	for s.rank = 0; s.rank < len(s.reals) && s.reals[s.rank]/max(s.reals[0], scalar.LeastNormal[T]()) > tolerance; {
		s.rank++
	}
	return err
}

func ratioOfEnds(values []float64) float64 {
	switch {
	case len(values) == 0:
		return 1
	case values[len(values)-1] == 0:
		return math.Inf(1)
	}
	return values[0] / values[len(values)-1]
}

func factorizeEigen[T blas.Number](s *spectrum[T], hasLeft, hasRight bool, a blas.Matrix[T]) error {
	s.exists = false
	if err := checkSquare("A", &a); err != nil {
		return err
	}
	n := a.Rows
	s.values, s.order = resized(s.values, n), resized(s.order, n)
	g := spectral.General[T]{Values: s.values, Left: place(&s.left, hasLeft, n, n), Right: place(&s.right, hasRight, n, n), Closeness: spectral.Closeness}
	err := conclude(s, g.Solve(registry.Sparing(), blockOf(&a)), &a, whole)
	sortValues(s.order, s.values)
	return err
}

// sortValues lists values by their real part. Among equals it keeps their order, and so keeps each pair together.
func sortValues(order []int, values []complex128) {
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int {
		x, y := values[i], values[j]
		return cmp.Or(cmp.Compare(real(x), real(y)), cmp.Compare(math.Abs(imag(x)), math.Abs(imag(y))), i-j)
	})
}

func factorizeSchur[T blas.Number](s *spectrum[T], a blas.Matrix[T]) error {
	s.exists = false
	if err := checkSquare("A", &a); err != nil {
		return err
	}
	n := a.Rows
	s.values = resized(s.values, n)
	return conclude(s, spectral.Schur(registry.Sparing(), blockOf(&a), s.values, place(&s.left, true, n, n), place(&s.right, true, n, n)), &a, whole)
}

func checkVectors[T blas.Number](s *spectrum[T], v *vectors[T]) error {
	switch {
	case !s.exists:
		return errNoFactors
	case !v.exist:
		return errNoVectors
	}
	return nil
}

func copyOf[T blas.Number](s *spectrum[T], v *vectors[T]) blas.Matrix[T] {
	if err := checkVectors(s, v); err != nil {
		panic(err)
	}
	rows, cols := v.matrix.Rows, v.matrix.Cols
	copied := blas.Matrix[T]{Rows: rows, Cols: cols, Stride: max(cols, 1), Data: memory.Make[T](rows * cols)}
	factor.Copy(registry.SparingKernels[T](), blas.NoTrans, rows, cols, blockOf(&v.matrix), blockOf(&copied))
	return copied
}

// complexVectors sorts Eigen's vectors, and joins the two real columns of each pair.
func complexVectors[T blas.Number](s *spectrum[T], v *vectors[T]) blas.Matrix[complex128] {
	if err := checkVectors(s, v); err != nil {
		panic(err)
	}
	joined := blas.NewMatrix[complex128](len(s.order), len(s.order))
	for i := range joined.Rows {
		from, to := v.matrix.Row(i), joined.Row(i)
		for place, j := range s.order {
			switch x := scalar.Wide(from[j]); {
			case scalar.IsComplex[T]() || imag(s.values[j]) == 0:
				to[place] = x
			case imag(s.values[j]) > 0:
				to[place] = complex(real(x), real(scalar.Wide(from[j+1])))
			default:
				to[place] = complex(real(scalar.Wide(from[j-1])), 0-real(x))
			}
		}
	}
	return joined
}
