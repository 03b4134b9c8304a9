package mmchain

import (
	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/internal/product"
	"github.com/ballast/ballast/mmchain/plan"
)

// Operand is one factor of a [Product]. It borrows its matrix, which must not change during a call.
type Operand[T blas.Float] struct{ factor product.Operand[T] }

// Dense returns m as an operand.
func Dense[T blas.Float](m blas.Matrix[T]) Operand[T] {
	return Operand[T]{product.Operand[T]{Layout: plan.Dense, Dense: m}}
}

// Vector returns v as an operand with one column. Its transpose is a row.
func Vector[T blas.Float](v []T) Operand[T] { return Dense(column(v)) }

// Diagonal returns the square operand that has d on its diagonal, and no other entry.
func Diagonal[T blas.Float](d []T) Operand[T] {
	return Operand[T]{product.Operand[T]{Layout: plan.Diagonal, Dense: column(d)}}
}

// Sparse returns m as an operand. For a [sparse.CSC] m, use Sparse(m.Transposed()).T().
func Sparse[T blas.Float](m *sparse.CSR[T]) Operand[T] {
	return Operand[T]{product.Operand[T]{Layout: plan.CSR, CSR: m}}
}

// T returns the transpose, and copies nothing.
func (o Operand[T]) T() Operand[T] { return Operand[T]{o.factor.T()} }

// Named returns the operand with a name, for plans and errors. The default is "#1" for the first, and so on.
func (o Operand[T]) Named(name string) Operand[T] {
	o.factor.Name = name
	return o
}
