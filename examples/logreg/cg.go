package main

import (
	"context"
	"errors"
	"math"

	"github.com/ballast/ballast/blas"
)

// maxProducts bounds the passes spent on one ill-conditioned system.
const maxProducts = 1000

var errOverflow = errors.New("the arithmetic overflowed: scale the features down, or lower -lambda")

// linearMap sets dst = Av.
type linearMap func(ctx context.Context, dst, v []float64) error

// conjugateGradients solves Ax = b for a symmetric positive semi-definite A.
type conjugateGradients struct {
	multiply                     linearMap
	residual, direction, product []float64
}

func newConjugateGradients(size int, multiply linearMap) *conjugateGradients {
	return &conjugateGradients{multiply, make([]float64, size), make([]float64, size), make([]float64, size)}
}

// solve improves x from zero until ‖b − Ax‖ ≤ target, and reports whether it got there.
// Even if it did not, bᵀx ≥ 0, so that −x is a descent direction when b is a gradient.
func (cg *conjugateGradients) solve(ctx context.Context, x, b []float64, target float64) (products int, solved bool, err error) {
	clear(x)
	copy(cg.residual, b)
	copy(cg.direction, b)
	squared := blas.Dot(b, b)
	for products < maxProducts {
		if err := cg.multiply(ctx, cg.product, cg.direction); err != nil {
			return products, false, err
		}
		products++
		curvature := blas.Dot(cg.direction, cg.product)
		if math.IsNaN(curvature) || math.IsInf(curvature, 0) {
			return products, false, errOverflow
		}
		if curvature <= 0 {
			break
		}
		length := squared / curvature
		blas.Axpy(length, cg.direction, x)
		blas.Axpy(-length, cg.product, cg.residual)

		previous := squared
		squared = blas.Dot(cg.residual, cg.residual)
		if math.Sqrt(squared) <= target {
			return products, true, nil
		}
		blas.Scal(squared/previous, cg.direction)
		blas.Axpy(1, cg.residual, cg.direction)
	}
	return products, false, nil
}
