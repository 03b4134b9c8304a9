package kernels

import (
	"math"

	"github.com/ballast/ballast/internal/gen/asm"
)

// This file hides the difference between real and complex arithmetic. Complex vectors interleave (re, im).

// number is one element with each of its parts in every lane of a register.
type number struct{ re, im asm.Vec }

// factor multiplies vectors: f·v = re·v + im·swap(v), with the signs of the product folded into the lanes.
type factor struct{ re, im asm.Vec }

// realArg is the address of an argument's real part.
func (b builder) realArg(name string) asm.Addr {
	if b.isComplex() {
		name += "_real"
	}
	return b.Arg(name)
}

func (b builder) splat(src asm.Addr) asm.Vec {
	v := b.Vec()
	b.Splat(v, src)
	return v
}

func (b builder) constant(value float64) asm.Vec {
	v := b.Vec()
	if b.Lane == 4 {
		b.SplatBits(v, uint64(math.Float32bits(float32(value))))
	} else {
		b.SplatBits(v, math.Float64bits(value))
	}
	return v
}

func (b builder) numberArg(name string) number {
	n := number{re: b.splat(b.realArg(name))}
	if b.isComplex() {
		n.im = b.splat(b.Arg(name + "_imag"))
	}
	return n
}

// scaledNumber returns alpha·(the element at src), where alpha names an argument.
func (b builder) scaledNumber(alpha string, src asm.Addr) number {
	n := b.numberArg(alpha)
	b.Scope(func() {
		re := b.splat(src)
		if !b.isComplex() {
			b.Do(asm.Mul, n.re, n.re, re)
			return
		}
		im, imIm := b.splat(src.Plus(b.lane)), b.Vec()
		b.Do(asm.Mul, imIm, n.im, im)
		b.Do(asm.Mul, n.im, n.im, re)
		b.Do(asm.MulAdd, n.im, n.re, im)
		b.Do(asm.Mul, n.re, n.re, re)
		b.Do(asm.Sub, n.re, n.re, imIm)
	})
	return n
}

// factor turns n, in its own registers, into the factor that maps v to n·v, or to n·conj(v).
func (b builder) factor(n number, conjugate bool) factor {
	if b.isComplex() {
		b.Scope(func() {
			negated := b.Zeros(1)[0]
			if conjugate {
				b.Do(asm.Sub, negated, negated, n.re)
				b.Do(asm.ZipLow, n.re, n.re, negated)
			} else {
				b.Do(asm.Sub, negated, negated, n.im)
				b.Do(asm.ZipLow, n.im, negated, n.im)
			}
		})
	}
	return factor(n)
}

// mul sets v = f·v.
func (b builder) mul(f factor, v asm.Vec) {
	if !b.isComplex() {
		b.Do(asm.Mul, v, v, f.re)
		return
	}
	b.Scope(func() {
		swapped := b.Vec()
		b.SwapPairs(swapped, v)
		b.Do(asm.Mul, v, v, f.re)
		b.Do(asm.MulAdd, v, swapped, f.im)
	})
}

// mulAdd adds f·v to sum.
func (b builder) mulAdd(sum asm.Vec, f factor, v asm.Vec) {
	b.Do(asm.MulAdd, sum, v, f.re)
	if b.isComplex() {
		b.Scope(func() {
			swapped := b.Vec()
			b.SwapPairs(swapped, v)
			b.Do(asm.MulAdd, sum, swapped, f.im)
		})
	}
}

// mulAddFrom adds f·(the step's elements behind p) to sum.
func (s step) mulAddFrom(sum asm.Vec, f factor, p asm.Reg) {
	s.Scope(func() {
		if s.isComplex() {
			s.mulAdd(sum, f, s.load(p))
		} else {
			s.MulAddFrom(sum, f.re, s.at(p), s.part, s.Vec())
		}
	})
}

// dotSum is a dot product in progress, with registers for each slot of a sweep.
// straight sums a·x lane by lane, and crossed, for complex elements, a·swap(x).
type dotSum struct{ straight, crossed []asm.Vec }

func (b builder) newDotSum(slots int) dotSum {
	return dotSum{b.Zeros(slots), b.Zeros(slots * (b.parts - 1))}
}

// addDots adds to each sum the product of x and the elements behind the matching pointer.
func (s step) addDots(sums []dotSum, rows []asm.Reg, x asm.Vec) {
	swapped := s.Vec()
	if s.isComplex() {
		s.SwapPairs(swapped, x)
	}
	for i, sum := range sums {
		s.Scope(func() {
			if !s.isComplex() {
				s.MulAddFrom(sum.straight[s.slot], x, s.at(rows[i]), s.part, s.Vec())
				return
			}
			a := s.load(rows[i])
			s.Do(asm.MulAdd, sum.straight[s.slot], a, x)
			s.Do(asm.MulAdd, sum.crossed[s.slot], a, swapped)
		})
	}
}

// finish returns Σ a·x, or Σ conj(a)·x, in the first element of a register.
func (b builder) finish(sum dotSum, conjugate bool) asm.Vec {
	re := b.fold(asm.Add, sum.straight, b.size())
	if !b.isComplex() {
		return re
	}
	im := b.fold(asm.Add, sum.crossed, b.size())
	reOp, imOp := asm.Sub, asm.Add
	if conjugate {
		reOp, imOp = imOp, reOp
	}
	b.Scope(func() {
		swapped := b.Vec()
		b.SwapPairs(swapped, re)
		b.Do(reOp, re, re, swapped)
		b.SwapPairs(swapped, im)
		b.Do(imOp, im, im, swapped)
	})
	b.Do(asm.ZipLow, re, re, im)
	return re
}

// returnElement stores the first element of v as the result.
func (b builder) returnElement(v asm.Vec) {
	b.Store(b.realArg("ret"), v, asm.Part(b.lane))
	if b.isComplex() {
		b.SwapPairs(v, v)
		b.Store(b.Arg("ret_imag"), v, asm.Part(b.lane))
	}
}

// returnFloat64 stores the first lane of v as a float64 result.
func (b builder) returnFloat64(v asm.Vec) {
	if b.Lane == 4 {
		b.Widen(v, v)
	}
	b.Store(b.Arg("ret"), v, 8)
}
