package dense

import (
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/scratch"
	"github.com/ballast/ballast/internal/span"
	"github.com/ballast/ballast/internal/tuning"
)

// These routines overwrite x with op(A)·x, or with the solution of op(A)·y = x, for a triangular A.
// A conjugated A becomes a conjugated x, since conj(A)·x = conj(A·conj(x)).

// TriangleOp returns the flags for the kernels.
func TriangleOp(solve, transposed, unit bool) (op kernel.TriangleOp) {
	if solve {
		op |= kernel.Solve
	}
	if transposed {
		op |= kernel.Transposed
	}
	if unit {
		op |= kernel.Unit
	}
	return op
}

// ApplyTriangle is trmv, trsv and their packed forms.
func ApplyTriangle[T scalar.Number](k *kernel.Set[T], t kernel.Triangle, op kernel.TriangleOp, conj bool, a, x []T, inc int) {
	switch {
	case inc != 1 || t.N > tuning.TriangleOrder:
		shape := triangleShape(t)
		ApplyBand(k, &shape, op, conj, a, x, inc)
	case conj && scalar.IsComplex[T]():
		k.Conjugate(x[:t.N])
		k.ApplyTriangle(t, op, a, x)
		k.Conjugate(x[:t.N])
	default:
		k.ApplyTriangle(t, op, a, x)
	}
}

// ApplyBand is ApplyTriangle for any triangular shape.
func ApplyBand[T scalar.Number](k *kernel.Set[T], shape *Shape, op kernel.TriangleOp, conj bool, a, x []T, inc int) {
	var s sweep[T]
	s.k, s.shape, s.a, s.unit, s.y = k, *shape, a, op&kernel.Unit != 0, stage(k, shape.Rows, x, inc)
	if op&kernel.Transposed != 0 {
		s.op = multiplyTransposed
	}
	if conj = conj && scalar.IsComplex[T](); conj {
		Conjugate(k, s.y)
	}
	if op&kernel.Solve != 0 {
		s.alpha, s.x = -1, s.y
		s.solve(op)
	} else {
		s.alpha, s.x = 1, copyOf(k, shape.Rows, s.y, 1)
		if s.unit && !shape.isTriangle {
			s.shape = shape.strict()
		} else {
			Scal(k, len(s.y), 0, s.y, 1)
		}
		s.run()
		scratch.Put(s.x)
	}
	if conj {
		Conjugate(k, s.y)
	}
	unstage(k, s.y, x, inc)
}

// solve substitutes one diagonal block at a time. For A itself, it first subtracts from the block's elements of x what
// the solved ones contribute. For Aᵀ, it afterwards subtracts the block's contribution from those still to be solved.
func (s *sweep[T]) solve(op kernel.TriangleOp) {
	t, width := s.shape.triangle(), s.shape.diagonals()-1
	isNarrow, height := !s.shape.isTriangle && width <= tuning.NarrowBand, min(width+1, tuning.DiagonalOrder)
	if isNarrow {
		height = tuning.SingleCall / (tuning.NarrowBand + 8)
	}
	for done := 0; done < t.N; done += height {
		rows := span.Of(done, min(done+height, t.N))
		if !t.IsForward(op) {
			rows = span.Of(t.N-rows.To, t.N-rows.From)
		}
		if s.op == multiply {
			s.region(rows, s.shape.beside(rows))
		}
		a, x := s.a[s.shape.row(rows.From)+rows.From:], s.x[rows.From:rows.To]
		if isNarrow {
			s.k.Substitute(t.Upper, s.op != multiply, s.unit, width, a, t.Stride, x)
		} else {
			s.k.ApplyTriangle(t.Block(rows.From, rows.Len()), op, a, x)
		}
		if s.op != multiply {
			s.region(rows, s.shape.beside(rows))
		}
	}
}
