package spectral

import (
	"math"
	"math/cmplx"

	"github.com/ballast/ballast/internal/factor"
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/scratch"
	"github.com/ballast/ballast/internal/tuning"
)

// schur is the QR algorithm, which takes a padded n×n Hessenberg H to its Schur form Zᴴ·H·Z. That is upper triangular, except that
// a real matrix keeps a 2×2 block for each pair of complex eigenvalues. Such a block has equal diagonal elements.
//
// Each sweep chases bulges down the last unsolved block. A bulge stands for two shifts, so a real matrix stays real.
type schur[T scalar.Number] struct {
	k *kernel.Set[T]
	n int
	// zh is padded, and is multiplied by Zᴴ. If it is without Data, only H's diagonal blocks come out right.
	h, zh factor.Block[T]
}

// block is H's rows and columns from first to last.
type block struct{ first, last int }

func (b block) order() int { return b.last - b.first + 1 }

// reach returns the first row and the end of the columns that a change to a block must update.
func (s *schur[T]) reach(b block) (top, end int) {
	if s.zh.Data == nil {
		return b.first, b.last + 1
	}
	return 0, s.n
}

// solve returns how many rows are left unsolved, which is 0 unless the iteration fails to converge.
func (s *schur[T]) solve() (unsolved int) {
	stalled, left := 0, 30*max(s.n, 10)
	for last := s.n - 1; last >= 0; {
		b := block{s.splitBefore(last), last}
		if b.order() <= 2 {
			if b.order() == 2 {
				s.standardize(b)
			}
			last, stalled = b.first-1, 0
			continue
		}
		if left, stalled = left-1, stalled+1; left < 0 {
			return last + 1
		}
		if stalled >= 20 && stalled%10 == 2 && s.splitCoarsely(b) {
			continue
		}
		if b.order() > tuning.SmallSchur {
			s.deflateAndSweep(b, stalled)
			continue
		}
		shifts := [2]complex128{}
		if stalled%10 == 0 {
			shifts[0], shifts[1] = s.exceptionalShifts([...]int{b.first + 2, b.last}[stalled/10%2])
		} else if shifts[0], shifts[1] = s.usualShifts(b.last); stalled > 10 && stalled%10 == 5 {
			// They may be midway between two close pairs, which are about as far apart as the element that joins them.
			joint := s.size(b.last-1, b.last-2)
			nudge := complex(float64(0.4*joint), float64(0.3*joint))
			shifts[0], shifts[1] = shifts[0]+nudge, shifts[1]+cmplx.Conj(nudge)
		}
		s.sweep(b, shifts[:])
	}
	return 0
}

func (s *schur[T]) size(i, j int) float64 { return scalar.Abs1(s.h.At(i, j)) }

// negligible returns an element that is so beside any matrix of a moderate size.
func negligible[T scalar.Number]() float64 { return scalar.LeastNormal[T]() / scalar.Epsilon[T]() }

// splitBefore returns the first row of the block that ends at last. It clears the element below the diagonal there.
//
// That element must be negligible beside its neighbours, and must also move the eigenvalues by no more than a rounding error,
// which keeps those of a graded matrix accurate (Ahues and Tisseur, 1997).
func (s *schur[T]) splitBefore(last int) int {
	epsilon, floor := scalar.Epsilon[T](), negligible[T]()
	h, step := s.h.Data, s.h.Stride+1
	for i, at := last, last*step; i > 0; i, at = i-1, at-step {
		if below := scalar.Abs1(h[at-1]); below > floor {
			beside := scalar.Abs1(h[at-step]) + scalar.Abs1(h[at])
			if beside == 0 {
				beside = s.size(i+1, i) + s.size(i-1, max(i-2, 0))
			}
			if below > float64(epsilon*beside) {
				continue
			}
			above, gap := s.size(i-1, i), scalar.Abs1(s.h.At(i-1, i-1)-s.h.At(i, i))
			scale := max(below, above) + max(gap, s.size(i, i))
			if float64(below*(above/scale)) > max(floor, float64(epsilon*gap*(s.size(i, i)/scale))) {
				continue
			}
		}
		s.h.Set(i, i-1, 0)
		return i
	}
	return 0
}

// splitCoarsely clears each element below a block's diagonal that is negligible beside its largest, and reports whether there
// was one. A bulge can vanish in a stretch of tiny elements, and then no sweep gets past them.
func (s *schur[T]) splitCoarsely(b block) (isSplit bool) {
	largest := 0.0
	for i := b.first; i <= b.last; i++ {
		largest = max(largest, s.k.MaxAbs(s.h.Row(i, b.last+1)[b.first:]))
	}
	for i := b.first + 1; i <= b.last; i++ {
		if s.size(i, i-1) <= float64(scalar.Epsilon[T]()*largest) {
			s.h.Set(i, i-1, 0)
			isSplit = true
		}
	}
	return isSplit
}

// usualShifts returns the eigenvalues of the last 2×2 block. If a real one has real ones, the nearer to its corner serves twice.
func (s *schur[T]) usualShifts(last int) (first, second complex128) {
	first, second, _ = eigenvaluesOf(s.h.From(last-1, last-1))
	if !scalar.IsComplex[T]() && imag(first) == 0 {
		return second, second
	}
	return first, second
}

// exceptionalShifts breaks the symmetry that can stall the usual ones, as in a cyclic shift. Any near row i will do.
func (s *schur[T]) exceptionalShifts(i int) (first, second complex128) {
	size, centre := s.size(i, i-1)+s.size(i-1, i-2), scalar.Wide(s.h.At(i, i))
	re, im := float64(0.75*size), float64(0.66*size)
	return centre + complex(re, im), centre + complex(re, -im)
}

// eigenvaluesOf returns those of [a b; c d]. The second is the nearer to d, and (offset, c) is an eigenvector for the first.
// With p = (a − d)/2, offset is p ± √(p² + b·c), with the sign that avoids cancellation.
func eigenvaluesOf[T scalar.Number](m factor.Block[T]) (first, second, offset complex128) {
	b, c, d := scalar.Wide(m.At(0, 1)), scalar.Wide(m.At(1, 0)), scalar.Wide(m.At(1, 1))
	p := scalar.Scale(0.5, scalar.Wide(m.At(0, 0))-d)
	if square, product := float64(real(p)*real(p)), float64(real(b)*real(c)); !scalar.IsComplex[T]() &&
		math.Abs(product) > 0x1p-500 && square+math.Abs(product) < 0x1p500 { // real numbers that need no scaling
		root := math.Sqrt(math.Abs(square + product))
		if offset = complex(real(p), root); square+product < 0 {
			return d + offset, cmplx.Conj(d + offset), offset
		}
		offset = complex(real(p)+math.Copysign(root, real(p)), 0)
		return d + offset, d - complex(product/real(offset), 0), offset
	}
	size := scalar.Abs1(p) + float64(math.Sqrt(scalar.Abs1(b))*math.Sqrt(scalar.Abs1(c)))
	if size < scalar.LeastNormal[float64]() {
		return d, d, 0
	}
	unit, whole := complex(1/size, 0), complex(size, 0)
	p, b, c = scalar.Scale(unit, p), scalar.Scale(unit, b), scalar.Scale(unit, c)
	product := scalar.Mul(b, c)
	root := scalar.Sqrt(scalar.Mul(p, p) + product)
	if float64(real(p)*real(root))+float64(imag(p)*imag(root)) < 0 {
		root = -root
	}
	offset = scalar.Scale(whole, p+root)
	if first = d + offset; !scalar.IsComplex[T]() && imag(root) != 0 {
		return first, cmplx.Conj(first), offset
	}
	return first, d - scalar.Scale(whole, scalar.Div(product, p+root)), offset
}

// standardize makes a 2×2 block triangular. If it is real with complex eigenvalues, it makes its diagonal elements equal instead.
func (s *schur[T]) standardize(b block) {
	m, reflector := s.h.From(b.first, b.first), scratch.Get[T](kernel.ReflectorLength)
	defer scratch.Put(reflector)
	first, second, offset := eigenvaluesOf(m)
	if !scalar.IsComplex[T]() && imag(first) != 0 {
		if difference, _ := scalar.Parts(m.At(0, 0) - m.At(1, 1)); difference != 0 {
			// The angle that does it has tan 2θ = −difference/sum.
			sum, _ := scalar.Parts(m.At(0, 1) + m.At(1, 0))
			newReflector(reflector, scalar.Make[T](sum+math.Copysign(scalar.Hypot(sum, difference), sum), 0), scalar.Make[T](-difference, 0), 0)
			s.transform(b, reflector)
			mean := scalar.Scale(0.5, m.At(0, 0)+m.At(1, 1))
			m.Set(0, 0, mean)
			m.Set(1, 1, mean)
		}
		if first, second, offset = eigenvaluesOf(m); imag(first) != 0 { // unless rounding has made them real
			return
		}
	}
	if m.At(1, 0) != 0 {
		newReflector(reflector, fromWide[T](offset), m.At(1, 0), 0)
		s.transform(b, reflector)
		m.Set(0, 0, fromWide[T](first))
		m.Set(1, 0, 0)
		m.Set(1, 1, fromWide[T](second))
	}
}

func fromWide[T scalar.Number](x complex128) T { return scalar.Make[T](real(x), imag(x)) }

// transform applies reflectors to a small block that has zeros before and below it, and to all else that it must update.
func (s *schur[T]) transform(b block, reflectors []T) {
	top, end := s.reach(b)
	s.k.ReflectRows(reflectors, end-b.first, s.h.From(b.first, b.first).Data, s.h.Stride)
	s.k.ReflectColumns(reflectors, b.last+1-top, s.h.From(top, b.first).Data, s.h.Stride)
	if s.zh.Data != nil {
		s.k.ReflectRows(reflectors, s.n, s.zh.From(b.first, 0).Data, s.zh.Stride)
	}
}

// eigenvalues reads them from a Schur form. A pair has its positive imaginary part first.
func eigenvalues[T scalar.Number](t factor.Block[T], values []complex128) {
	for i := 0; i < len(values); i++ {
		if values[i] = scalar.Wide(t.At(i, i)); i+1 < len(values) && t.At(i+1, i) != 0 {
			im := float64(math.Sqrt(scalar.Abs1(t.At(i, i+1))) * math.Sqrt(scalar.Abs1(t.At(i+1, i))))
			values[i], values[i+1] = complex(real(values[i]), im), complex(real(values[i]), -im)
			i++
		}
	}
}
