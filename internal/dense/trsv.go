package dense

import (
	"gonum.org/v1/gonum/blas"

	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/scalar"
)

// Trmv: x = op(A)·x, for a triangular A.
func Trmv[T scalar.Number](k *kernel.Set[T], t blas.Transpose, unit bool, shape *Shape, a, x []T, inc int) {
	conj := conjugates[T](t)
	out := stage(k, shape.Rows, x, inc, conj)
	in := stageCopy(k, shape.Rows, out.data, 1, false)
	if !unit {
		for i := range out.data {
			out.data[i] *= a[shape.row(i)+i]
		}
	}
	s := sweep[T]{op: productOp(t), k: k, shape: shape.strict(), a: a, alpha: 1, x: in.data, y: out.data}
	s.run()
	in.release()
	out.unstage(k, x, inc, conj)
}

// Trsv solves op(A)·x = b for a triangular A, with b in x. It substitutes within a block of rows, and lets the kernels
// carry the block's effect to or from all other columns.
func Trsv[T scalar.Number](k *kernel.Set[T], t blas.Transpose, unit bool, shape *Shape, a, x []T, inc int) {
	const block = 2 * rowGroup
	n, conj, transposed := shape.Rows, conjugates[T](t), t != blas.NoTrans
	v := stage(k, n, x, inc, conj)
	s := sweep[T]{op: productOp(t), k: k, shape: shape.strict(), a: a, alpha: -1, x: v.data, y: v.data}
	forward := shape.isUpper() == transposed
	for done := 0; done < n; done += block {
		rows := span{done, min(done+block, n)}
		if !forward {
			rows = span{n - rows.to, n - rows.from}
		}
		others := span{0, rows.from}
		if shape.isUpper() {
			others = span{rows.to, n}
		}
		if !transposed {
			s.region(rows, others)
		}
		s.substitute(rows, forward, unit)
		if transposed {
			s.region(rows, others)
		}
	}
	v.unstage(k, x, inc, conj)
}

// substitute solves the diagonal block with the given rows.
func (s *sweep[T]) substitute(rows span, forward, unit bool) {
	i, step := rows.from, 1
	if !forward {
		i, step = rows.to-1, -1
	}
	for range rows.len() {
		row, x := s.shape.row(i), s.x[i]
		from, to := max(rows.from, i-s.shape.below), min(rows.to-i, s.shape.above+1)+i
		if s.op == multiply {
			// The newest unknown comes last, so that the others' terms need not wait for its division.
			j := from
			if !forward {
				j = to - 1
			}
			for range to - from {
				x -= s.a[row+j] * s.x[j]
				j += step
			}
		}
		if !unit {
			x /= s.a[row+i]
		}
		s.x[i] = x
		if s.op == multiplyTransposed {
			for j := from; j < to; j++ {
				s.x[j] -= s.a[row+j] * x
			}
		}
		i += step
	}
}
