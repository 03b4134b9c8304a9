package lapack

import (
	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/dense"
	"github.com/ballast/ballast/internal/factor"
)

// Dgeqrf overwrites an m×n A with the factors of A = Q·R: R on and above the diagonal, and Q's reflectors below it.
func (Implementation) Dgeqrf(m, n int, a []float64, lda int, tau, work []float64, lwork int) {
	if requireDimensions(m, n, lda); hasWork(work, lwork, n, m == 0 || n == 0) {
		qr := operand(m, n, a, lda, shortA)
		require(len(tau) == min(m, n), badLenTau)
		factor.QR(kernels(), m, n, qr, tau)
	}
}

// Dgelqf overwrites an m×n A with the factors of A = L·Q: L on and below the diagonal, and Q's reflectors above it.
func (Implementation) Dgelqf(m, n int, a []float64, lda int, tau, work []float64, lwork int) {
	if requireDimensions(m, n, lda); hasWork(work, lwork, m, m == 0 || n == 0) {
		lq := operand(m, n, a, lda, shortA)
		require(len(tau) >= min(m, n), shortTau)
		factor.LQ(kernels(), m, n, lq, tau[:min(m, n)])
	}
}

// Dgeqp3 is Dgeqrf with column pivoting. The columns whose jpvt is −1 are free, and the others go first, in their order.
// On return, column j of Q·R is column jpvt[j] of A.
func (Implementation) Dgeqp3(m, n int, a []float64, lda int, jpvt []int, tau, work []float64, lwork int) {
	steps, least := min(m, n), 3*n+1
	if steps == 0 {
		least = 1
	}
	if requireDimensions(m, n, lda); !hasWork(work, lwork, least, steps == 0) {
		return
	}
	k, qr := kernels(), operand(m, n, a, lda, shortA)
	require(len(jpvt) == n, badLenJpvt)
	require(len(tau) >= steps, shortTau)
	for _, mark := range jpvt {
		require(-1 <= mark && mark < n, badJpvt)
	}
	fixed := 0
	for j, mark := range jpvt {
		if jpvt[j] = j; mark == -1 {
			continue
		}
		if j != fixed {
			dense.Swap(k, m, a[j:], lda, a[fixed:], lda)
			jpvt[j], jpvt[fixed] = jpvt[fixed], j
		}
		fixed++
	}
	factor.PivotedQR(k, m, n, fixed, qr, tau[:steps], jpvt)
}

// Dorgqr overwrites the first k of Dgeqrf's reflectors with the first n columns of their product.
func (Implementation) Dorgqr(m, n, k int, a []float64, lda int, tau, work []float64, lwork int) {
	require(m >= 0, mLT0)
	require(n >= 0, nLT0)
	require(n <= m, nGTM)
	require(k >= 0, kLT0)
	require(k <= n, kGTN)
	if require(lda >= max(1, n) || lwork == -1, badLdA); hasWork(work, lwork, n, n == 0) {
		q := factor.StoredQ[float64]{Order: m, A: operand(m, n, a, lda, shortA), Tau: tau}
		require(len(tau) == k, badLenTau)
		q.Form(kernels(), n)
	}
}

// Dorglq overwrites the first k of Dgelqf's reflectors with the first m rows of their product.
func (Implementation) Dorglq(m, n, k int, a []float64, lda int, tau, work []float64, lwork int) {
	require(m >= 0, mLT0)
	require(n >= m, nLTM)
	require(k >= 0, kLT0)
	require(k <= m, kGTM)
	if require(lda >= max(1, n), badLdA); hasWork(work, lwork, m, m == 0) {
		lq := operand(m, n, a, lda, shortA)
		require(len(tau) >= k, shortTau)
		q := factor.StoredQ[float64]{Order: n, A: lq, Tau: tau[:k], ByRows: true}
		q.Form(kernels(), m)
	}
}

// requireProduct checks a product of k reflectors with an m×n C. It returns Q's order, and C's other dimension.
func requireProduct(side blas.Side, trans blas.Transpose, m, n, k int) (order, breadth int) {
	require(side == blas.Left || side == blas.Right, badSide)
	require(trans == blas.NoTrans || trans == blas.Trans, badTrans)
	require(m >= 0, mLT0)
	require(n >= 0, nLT0)
	require(k >= 0, kLT0)
	if side == blas.Left {
		require(k <= m, kGTM)
		return m, n
	}
	require(k <= n, kGTN)
	return n, m
}

// Dormqr sets C = op(Q)·C or C·op(Q), where Q is the product of k of Dgeqrf's reflectors.
func (Implementation) Dormqr(side blas.Side, trans blas.Transpose, m, n, k int, a []float64, lda int, tau, c []float64, ldc int, work []float64, lwork int) {
	order, breadth := requireProduct(side, trans, m, n, k)
	require(lda >= max(1, k), badLdA)
	if require(ldc >= max(1, n), badLdC); hasWork(work, lwork, breadth, breadth == 0 || k == 0) {
		q := factor.StoredQ[float64]{Order: order, A: operand(order, k, a, lda, shortA), Tau: tau}
		require(len(tau) == k, badLenTau)
		q.Apply(kernels(), side == blas.Left, trans == blas.Trans, breadth, operand(m, n, c, ldc, shortC))
	}
}

// Dormlq sets C = op(Q)·C or C·op(Q), where Q is the product of k of Dgelqf's reflectors.
func (Implementation) Dormlq(side blas.Side, trans blas.Transpose, m, n, k int, a []float64, lda int, tau, c []float64, ldc int, work []float64, lwork int) {
	order, breadth := requireProduct(side, trans, m, n, k)
	if require(lda >= max(1, order), badLdA); hasWork(work, lwork, breadth, breadth == 0 || k == 0) {
		lq := operand(k, order, a, lda, shortA)
		require(len(tau) >= k, shortTau)
		require(ldc >= n, badLdC)
		q := factor.StoredQ[float64]{Order: order, A: lq, Tau: tau[:k], ByRows: true}
		q.Apply(kernels(), side == blas.Left, trans == blas.NoTrans, breadth, operand(m, n, c, ldc, shortC))
	}
}

// Dgels overwrites B with the least-squares solution of op(A)·X = B, or the shortest solution if op(A) is wide. A is
// overwritten as by Dgeqrf if m ≥ n, and otherwise as by Dgelqf. It returns false if the triangle's diagonal has a zero,
// unless all of A is zero.
func (Implementation) Dgels(trans blas.Transpose, m, n, nrhs int, a []float64, lda int, b []float64, ldb int, work []float64, lwork int) bool {
	requireTranspose(trans)
	require(m >= 0, mLT0)
	requireSystem(n, nrhs, lda, ldb)
	long, short := max(m, n), min(m, n)
	if !hasWork(work, lwork, short+max(short, nrhs), false) || nrhs == 0 {
		return true
	}
	if short == 0 {
		factor.Zero(long, nrhs, operand(long, nrhs, b, ldb, shortB))
		return true
	}
	return factor.SolveInPlace(kernels(), trans != blas.NoTrans, m, n, nrhs, operand(m, n, a, lda, shortA), operand(long, nrhs, b, ldb, shortB))
}
