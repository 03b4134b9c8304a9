package lapack

import (
	"math"

	"gonum.org/v1/gonum/lapack"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/factor"
	"github.com/ballast/ballast/internal/registry"
	"github.com/ballast/ballast/internal/scratch"
	"github.com/ballast/ballast/internal/spectral"
)

// The signs of LAPACK's vectors follow from every detail of its iterations, and programs print those of small problems. So the
// vectors of a small matrix are still gonum's, if its numbers are plain enough for gonum to be safe.
const smallOrder, smallLength = 10, 1000

// keepsSigns reports whether a problem goes to gonum. part is that of A which is used.
func keepsSigns(m, n int, a factor.Block[float64], part blas.Uplo) bool {
	if min(m, n) > smallOrder || max(m, n) > smallLength {
		return false
	}
	for i := range m {
		for j, x := range a.Row(i, n) {
			isIgnored := part == blas.Upper && j < i || part == blas.Lower && j > i
			if !isIgnored && x != 0 && !(0x1p-100 < math.Abs(x) && math.Abs(x) < 0x1p100) {
				return false
			}
		}
	}
	return true
}

// wanted checks and returns an m×n matrix of vectors, or one without Data.
func wanted(isWanted bool, m, n int, a []float64, lda int, message string) factor.Block[float64] {
	if !isWanted {
		return factor.Block[float64]{}
	}
	return operand(m, n, a, lda, message)
}

// Dsyev sets w to the ascending eigenvalues of a symmetric A, and on request overwrites A with the eigenvectors.
func (impl Implementation) Dsyev(jobz lapack.EVJob, uplo blas.Uplo, n int, a []float64, lda int, w, work []float64, lwork int) (ok bool) {
	require(jobz == lapack.EVNone || jobz == lapack.EVCompute, badEVJob)
	upper := isUpper(uplo)
	if requireOrder(n, lda); !hasWork(work, lwork, 3*n-1, n == 0) {
		return true
	}
	matrix := operand(n, n, a, lda, shortA)
	if require(len(w) >= n, shortW); jobz == lapack.EVCompute && keepsSigns(n, n, matrix, uplo) {
		return impl.Implementation.Dsyev(jobz, uplo, n, a, lda, w, work, lwork)
	}
	return spectral.Symmetric(registry.Sparing(), upper, matrix, w[:n], wanted(jobz == lapack.EVCompute, n, n, a, lda, shortA)) == spectral.Solved
}

// vectorsOf returns how many vectors of the given length a job asks for, of an SVD with so many values.
func vectorsOf(job lapack.SVDJob, length, values int) int {
	switch job {
	case lapack.SVDAll:
		return length
	case lapack.SVDStore:
		return values
	}
	require(job == lapack.SVDNone, badSVDJob)
	return 0
}

// Dgesvd sets s to the descending singular values of an m×n A, and U and Vᵀ as their jobs ask. It may spoil A. Like gonum's, it has
// no SVDOverwrite.
func (impl Implementation) Dgesvd(jobU, jobVT lapack.SVDJob, m, n int, a []float64, lda int, s, u []float64, ldu int, vt []float64, ldvt int, work []float64, lwork int) (ok bool) {
	require(jobU != lapack.SVDOverwrite && jobVT != lapack.SVDOverwrite, noOverwrite)
	count, least := min(m, n), 1
	ofU, ofV := vectorsOf(jobU, m, count), vectorsOf(jobVT, n, count)
	if count > 0 {
		least = max(3*count+max(m, n), 5*count)
	}
	requireDimensions(m, n, lda)
	require(ldu >= max(1, ofU), badLdU)
	if require(ldvt >= 1 && (jobVT == lapack.SVDNone || ldvt >= n), badLdVT); !hasWork(work, lwork, least, count == 0) {
		return true
	}
	matrix := operand(m, n, a, lda, shortA)
	require(len(s) >= count, shortS)
	svd := spectral.SVD[float64]{
		M: m, N: n, Values: s[:count], U: wanted(ofU > 0, m, ofU, u, ldu, shortU), VH: wanted(ofV > 0, ofV, n, vt, ldvt, shortVT),
		IsFull: max(ofU, ofV) > count,
	}
	if ofU+ofV > 0 && keepsSigns(m, n, matrix, whole) {
		return impl.Implementation.Dgesvd(jobU, jobVT, m, n, a, lda, s, u, ldu, vt, ldvt, work, lwork)
	}
	return svd.Solve(registry.Sparing(), matrix) == spectral.Solved
}

// Dgeev sets wr and wi to the parts of A's eigenvalues, and VL and VR to its vectors as their jobs ask. It may spoil A.
// It returns 0 on success, and otherwise n, since then no eigenvalue is valid.
func (impl Implementation) Dgeev(jobvl lapack.LeftEVJob, jobvr lapack.RightEVJob, n int, a []float64, lda int, wr, wi, vl []float64, ldvl int, vr []float64, ldvr int, work []float64, lwork int) (first int) {
	hasLeft, hasRight, least := jobvl == lapack.LeftEVCompute, jobvr == lapack.RightEVCompute, 3*n
	if hasLeft || hasRight {
		least = 4 * n
	}
	require(hasLeft || jobvl == lapack.LeftEVNone, badLeftEVJob)
	require(hasRight || jobvr == lapack.RightEVNone, badRightEVJob)
	requireOrder(n, lda)
	require(ldvl >= 1 && (!hasLeft || ldvl >= n), badLdVL)
	if require(ldvr >= 1 && (!hasRight || ldvr >= n), badLdVR); !hasWork(work, lwork, least, n == 0) {
		return 0
	}
	matrix := operand(n, n, a, lda, shortA)
	require(len(wr) == n, badLenWr)
	require(len(wi) == n, badLenWi)
	g := spectral.General[float64]{Left: wanted(hasLeft, n, n, vl, ldvl, shortVL), Right: wanted(hasRight, n, n, vr, ldvr, shortVR), Closeness: 1}
	g.Values = scratch.Get[complex128](n)
	defer scratch.Put(g.Values)
	if keepsSigns(n, n, matrix, whole) { // and the order of the values
		// gonum's iteration can stall, and its balance can ruin the vectors. So it gets a copy, and its answer is checked.
		spare := scratch.Get[float64](n * n)
		defer scratch.Put(spare)
		factor.Copy(kernels(), blas.NoTrans, n, n, matrix, factor.BlockOf(spare, n))
		converged := survives(func() int {
			return impl.Implementation.Dgeev(jobvl, jobvr, n, spare, n, wr, wi, vl, ldvl, vr, ldvr, work, lwork)
		})
		for i := range n {
			g.Values[i] = complex(wr[i], wi[i])
		}
		if converged && g.Fits(registry.Sparing(), matrix) {
			return 0
		}
	}
	if g.Solve(registry.Sparing(), matrix) != spectral.Solved {
		return n
	}
	for i, value := range g.Values {
		wr[i], wi[i] = real(value), imag(value)
	}
	return 0
}

// survives reports whether a call of gonum's Dgeev succeeds. After a stall, version 0.17 panics on arguments of its own making.
func survives(dgeev func() (first int)) (converged bool) {
	defer func() { converged = recover() == nil && converged }()
	return dgeev() == 0
}
