package kernel

import (
	"unsafe"

	"github.com/ballast/ballast/internal/scalar"
)

// beside describes row i's elements off the diagonal: how far from the diagonal the first one lies, and how many there are.
func beside(i, n int, upper bool) (distance, count int) {
	switch {
	case !upper:
		return -i, i
	case i < n-1:
		return 1, n - 1 - i
	}
	return 0, 0 // an address must stay inside its operand
}

// setHermitian builds the kernels for symmetric or Hermitian matrices. add, mirror and addTwice each do one row, and
// conjugate if T is complex.
func setHermitian[T scalar.Number](s *Table[T], add rowUpdate[T], mirror func(n int, factor T, a, x, y *T) T, addTwice func(n int, f, g T, a, x, y *T)) {
	s.updateRowsTwice = func(m, n int, alpha T, a *T, stride, growth int, x, y, xRows, yCols *T) {
		for i, partner := 0, scalar.Conj(alpha); i < m; i++ {
			addTwice(n, scalar.Mul(alpha, *at(xRows, i)), scalar.Mul(partner, *at(y, i)), unsafe.SliceData(rowOf(a, i, n, stride, growth)), x, yCols)
		}
	}
	s.mirrorBand = func(m, n, from, to, _ int, a *T, stride int, alpha T, x, y, xRows, yCols *T) {
		for i := range m {
			if j, length := bandRow(i, n, from, to); length > 0 {
				sum := mirror(length, scalar.Mul(alpha, *at(xRows, i)), at(a, i*stride+j), at(x, j), at(yCols, j))
				*at(y, i) += scalar.Mul(alpha, sum)
			}
		}
	}
	for _, upper := range []bool{false, true} {
		s.mirrorTriangle = append(s.mirrorTriangle, func(n int, alpha T, a *T, stride, growth int, x, y *T) {
			for i, d := 0, 0; i < n; i, d, stride = i+1, d+stride+1, stride+growth {
				j, count := beside(i, n, upper)
				sum := mirror(count, scalar.Mul(alpha, *at(x, i)), at(a, d+j), at(x, i+j), at(y, i+j))
				*at(y, i) += scalar.Mul(alpha, sum+scalar.Scale(*at(a, d), *at(x, i)))
			}
		})
	}
	for kernel := range 4 {
		twice, upper := kernel >= 2, kernel%2 == 1
		s.updateTriangle = append(s.updateTriangle, func(n int, alpha T, a *T, stride, growth int, x, y *T) {
			for i, d, partner := 0, 0, scalar.Conj(alpha); i < n; i, d, stride = i+1, d+stride+1, stride+growth {
				j, count := beside(i, n, upper)
				if j = min(j, 0); twice {
					addTwice(count+1, scalar.Mul(alpha, *at(x, i)), scalar.Mul(partner, *at(y, i)), at(a, d+j), at(x, i+j), at(y, i+j))
				} else {
					add(count+1, scalar.Mul(alpha, *at(x, i)), at(y, i+j), at(a, d+j))
				}
				if scalar.IsComplex[T]() {
					*at(a, d) = scalar.Real(*at(a, d))
				}
			}
		})
	}
}

func applyTriangle[T scalar.Number](op TriangleOp, upper bool) func(n int, a *T, stride, growth int, x *T, unit bool) {
	direction := 2*variant(Triangle{Upper: upper}.IsForward(op)) - 1
	return func(n int, a *T, stride, growth int, x *T, unit bool) {
		for done, d := 0, 0; done < n; done, d, stride = done+1, d+stride+direction, stride+growth {
			i := done
			if direction < 0 {
				i = n - 1 - done
			}
			j, count := beside(i, n, upper)
			own, row, others := at(x, done*direction), at(a, d+j), at(x, done*direction+j)
			switch op {
			case Transposed:
				axpy(count, *own, row, others)
			case Solve:
				*own -= dot(count, row, others)
			default:
			}
			if !unit && op&Solve == 0 {
				*own = scalar.Mul(*own, *at(a, d))
			} else if !unit {
				*own = scalar.Div(*own, *at(a, d))
			}
			switch op {
			case 0:
				*own += dot(count, row, others)
			case Solve | Transposed:
				axpy(count, -*own, row, others)
			default:
			}
		}
	}
}
