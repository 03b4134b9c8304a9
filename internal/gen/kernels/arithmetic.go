package kernels

import (
	"math"

	"github.com/ballast/ballast/internal/gen/asm"
)

// This file hides the difference between real and complex arithmetic. Complex vectors interleave (re, im).

// number is a scalar that is ready for vector arithmetic: every lane of re has its real part, and every lane of im its
// imaginary part. Real types leave im unused.
type number struct{ re, im asm.Vec }

// factor is a scalar f prepared so that f·v = re·v + im·swap(v), lane by lane, where swap exchanges the parts of each
// element. The minus sign of a complex product is already in the lanes of re or im. Real types use only re.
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
	b.setConstant(v, value)
	return v
}

func (b builder) setConstant(v asm.Vec, value float64) {
	if b.Lane == 4 {
		b.SplatBits(v, uint64(math.Float32bits(float32(value))))
	} else {
		b.SplatBits(v, math.Float64bits(value))
	}
}

func (b builder) numberArg(name string) number {
	n := number{re: b.splat(b.realArg(name))}
	if b.isComplex() {
		n.im = b.splat(b.Arg(name + "_imag"))
	}
	return n
}

func (b builder) numberAt(src asm.Addr) number {
	n := number{re: b.splat(src)}
	if b.isComplex() {
		n.im = b.splat(src.Plus(b.lane))
	}
	return n
}

// signs returns −1 in the real lanes and 1 in the imaginary ones. Real types have no use for it.
func (b builder) signs() (v asm.Vec) {
	if b.isComplex() {
		v = b.constant(-1)
		b.Scope(func() { b.Do(asm.ZipLow, v, v, b.constant(1)) })
	}
	return v
}

// scaledNumber returns alpha·(the element at src), or conj(alpha) times it.
func (b builder) scaledNumber(conjugate bool, src asm.Addr) number {
	n := b.numberArg("alpha")
	b.Scope(func() {
		re := b.splat(src)
		if !b.isComplex() {
			b.Do(asm.Mul, n.re, n.re, re)
			return
		}
		im, imIm := b.splat(src.Plus(b.lane)), b.Vec()
		if conjugate {
			b.Zero(imIm)
			b.Do(asm.Sub, n.im, imIm, n.im)
		}
		b.Do(asm.Mul, imIm, n.im, im)
		b.Do(asm.Mul, n.im, n.im, re)
		b.Do(asm.MulAdd, n.im, n.re, im)
		b.Do(asm.Mul, n.re, n.re, re)
		b.Do(asm.Sub, n.re, n.re, imIm)
	})
	return n
}

// factor returns the factor that maps v to n·v, or to n·conj(v) if conjugate is set. It consumes n's registers.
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
	b.Scope(func() { b.apply(asm.MulAdd, sum, f, b.operand(v)) })
}

// operand is a vector v together with swap(v), so that several complex products can share one shuffle. Real types leave
// swapped unused.
type operand struct{ v, swapped asm.Vec }

func (b builder) operand(v asm.Vec) operand {
	o := operand{v: v}
	if b.isComplex() {
		o.swapped = b.Vec()
		b.SwapPairs(o.swapped, v)
	}
	return o
}

// apply adds f·x to sum if op is MulAdd, and subtracts it if op is MulSub.
func (b builder) apply(op asm.Op, sum asm.Vec, f factor, x operand) {
	b.Do(op, sum, x.v, f.re)
	if b.isComplex() {
		b.Do(op, sum, x.swapped, f.im)
	}
}

// divide sets v = v/d for each of vs, where d is the element at src. signs comes from [builder.signs]; if it has been
// negated, the division is by conj(d).
func (b builder) divide(vs []asm.Vec, src asm.Addr, signs asm.Vec) {
	b.Scope(func() {
		if !b.isComplex() {
			by := b.splat(src)
			for _, v := range vs {
				b.Do(asm.Div, v, v, by)
			}
			return
		}
		size, w := b.splitDivisor(src, signs)
		for _, v := range vs {
			b.Scope(func() {
				b.Do(asm.Div, v, v, size)
				x := b.operand(v)
				b.Do(asm.Mul, v, v, w.re)
				b.Do(asm.MulSub, v, x.swapped, w.im)
			})
		}
	})
}

// splitDivisor prepares a division by the complex d at src without forming |d|², which could overflow or underflow.
//
// It writes d = size·u, with size = max(|re d|, |im d|), and returns size and w = u/|u|², so that v/d =
// (v/size)·conj(w). Since 1 ≤ |u| ≤ √2, v/size is within a factor of two of the quotient. A real d gives u = ±1, and so
// divides exactly as a real division would.
func (b builder) splitDivisor(src asm.Addr, signs asm.Vec) (size asm.Vec, w factor) {
	size, w = b.Vec(), factor{b.Vec(), b.Vec()}
	b.Narrowed(narrowest, func() {
		u, d, t := w.re, w.im, b.Vec()
		b.Load(d, src, asm.Part(b.size()))
		b.Zero(u)
		b.Do(asm.Sub, t, u, d)
		b.Do(asm.Max, t, t, d)
		b.SwapPairs(size, t)
		b.Do(asm.Max, size, size, t)
		b.Do(asm.Div, d, d, size)
		// t becomes 0, or NaN for a NaN in d. The NaN of ∞/∞ or 0/0 becomes −1 in u.
		b.Do(asm.Sub, t, u, t)
		b.Do(asm.Max, t, t, u)
		b.setConstant(u, -1)
		b.Do(asm.Max, u, u, d)
		b.Do(asm.MulAdd, t, u, u)
		b.SwapPairs(d, t)
		b.Do(asm.Add, t, t, d)
		b.Do(asm.Div, w.re, u, t)
		b.SwapPairs(w.im, w.re)
	})
	for _, v := range []asm.Vec{size, w.re, w.im} {
		b.Spread(v, v)
	}
	b.Do(asm.Mul, w.im, w.im, signs)
	return size, w
}

// mulAddFrom adds f·x to sum, where x is the step's elements of the vector that p points to.
func (s step) mulAddFrom(sum asm.Vec, f factor, p asm.Reg) {
	s.Scope(func() {
		if s.isComplex() {
			s.mulAdd(sum, f, s.load(p))
		} else {
			s.MulAddFrom(sum, f.re, s.at(p), s.part, s.Vec())
		}
	})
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
