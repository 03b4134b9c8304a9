package factor

import (
	"gonum.org/v1/gonum/blas"

	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/span"
	"github.com/ballast/ballast/internal/tuning"
)

// StoredQ is the Order×Order Q = H₀·H₁·… that QR or LQ has left in A. Nothing here changes it, except Form.
type StoredQ[T scalar.Number] struct {
	Order  int
	A      Block[T]
	Tau    []T
	ByRows bool // it is from LQ
}

// Apply sets C to op(Q)·C, or on the right to C·op(Q), where op(Q) is Q or Qᴴ. breadth is C's other dimension.
func (q *StoredQ[T]) Apply(k *kernel.Set[T], left, adjoint bool, breadth int, c Block[T]) {
	if breadth == 0 || len(q.Tau) == 0 {
		return
	}
	r, width := q.borrowFor(k, breadth)
	for blocks, i := span.CeilDiv(len(q.Tau), width), 0; i < blocks; i++ {
		j := i * width
		if left != adjoint {
			j = (blocks - 1 - i) * width
		}
		if q.load(&r, j, width); left {
			r.applyLeft(adjoint, breadth, c.From(j, 0))
		} else {
			r.applyRight(adjoint, breadth, c.From(0, j))
		}
	}
	r.Release()
}

// Form overwrites A with the first n ≥ len(Tau) columns of Q, or for LQ with the first n rows of Qᴴ.
//
// It applies the reflectors to the identity, last first. Those from j on change only the part from (j, j) on, and once they
// are loaded, the identity can take their place.
func (q *StoredQ[T]) Form(k *kernel.Set[T], n int) {
	q.setIdentity(span.Of(len(q.Tau), n))
	if len(q.Tau) == 0 {
		return
	}
	r, width := q.borrowFor(k, n/4)
	for j := (len(q.Tau) - 1) / width * width; j >= 0; j -= width {
		q.load(&r, j, width)
		if q.setIdentity(span.Of(j, j+r.count)); q.ByRows {
			r.applyRight(true, n-j, q.A.From(j, j))
		} else {
			r.applyLeft(false, n-j, q.A.From(j, j))
		}
	}
	r.Release()
}

// setIdentity sets some of A's columns, or for LQ its rows, to those of the identity.
func (q *StoredQ[T]) setIdentity(some span.Span) {
	if q.ByRows {
		Zero(some.Len(), q.Order, q.A.From(some.From, 0))
	} else {
		Zero(q.Order, some.Len(), q.A.From(0, some.From))
	}
	setOnes(some.Len(), q.A.From(some.From, some.From))
}

// borrowFor returns memory for as many reflectors at a time as suit a C of that breadth. More make the products faster,
// but G dearer.
func (q *StoredQ[T]) borrowFor(k *kernel.Set[T], breadth int) (r reflectors[T], width int) {
	width = span.RoundUp(breadth/2+1, max(kernel.LineLength[T](), 8))
	width = min(width, tuning.QRPanel(q.Order, len(q.Tau)), len(q.Tau))
	if r.k, r.g = k, Borrow[T](width, width); q.ByRows {
		r.adjoint = Borrow[T](width, q.Order)
	} else {
		r.v = Borrow[T](q.Order, width)
	}
	return r, width
}

// load fills r with up to width reflectors, from the jth on.
func (q *StoredQ[T]) load(r *reflectors[T], j, width int) {
	r.rows, r.count = q.Order-j, min(width, len(q.Tau)-j)
	defer setDiagonalOfG(q.Tau[j:j+r.count], r.g)
	if q.ByRows {
		Copy(r.k, blas.NoTrans, r.count, r.rows, q.A.From(j, j), r.adjoint)
		for i := range r.count {
			clear(r.adjoint.Row(i, i))
		}
		setOnes(r.count, r.adjoint)
		if r.count <= tuning.WholeGram {
			Multiply(r.k, blas.NoTrans, blas.ConjTrans, r.count, r.count, r.rows, 1, r.adjoint, r.adjoint, 0, r.g)
		} else {
			addSquare(r.k, false, blas.NoTrans, r.count, r.rows, 1, r.adjoint, 0, r.g)
		}
		return
	}
	Copy(r.k, blas.NoTrans, r.rows, r.count, q.A.From(j, j), r.v)
	makeUnitLower(r.count, r.v)
	if r.count <= tuning.WholeGram || isTall(r.rows, r.count) {
		r.project(r.count, r.v, r.g)
	} else {
		addSquare(r.k, false, blas.ConjTrans, r.count, r.rows, 1, r.v, 0, r.g)
	}
}

// Determinant returns det Q. That of a reflector is −tau/conj(tau), unless it is the identity.
func (q *StoredQ[T]) Determinant() complex128 {
	product := complex128(1)
	for _, tau := range q.Tau {
		if phase := scalar.Sign(scalar.Wide(tau)); tau != 0 {
			product = -scalar.Sign(scalar.Mul(product, scalar.Mul(phase, phase)))
		}
	}
	return product
}
