package kernels

import "github.com/ballast/ballast/internal/gen/asm"

// axpy: y += alpha·x.
func axpy(b builder) {
	n, x, y := b.IntArg("n"), b.IntArg("x"), b.IntArg("y")
	alpha := b.factor(b.numberArg("alpha"), false)
	b.sweep(n, 4, []asm.Reg{x, y}, func(s step) {
		sum := s.load(y)
		s.mulAddFrom(sum, alpha, x)
		s.store(y, sum)
	})
}

// scal: x = alpha·x.
func scal(b builder) {
	alpha := b.factor(b.numberArg("alpha"), false)
	update(b, func(v asm.Vec) { b.mul(alpha, v) })
}

// byReal: x = x op real(alpha), lane by lane.
func byReal(op asm.Op) func(builder) {
	return func(b builder) {
		alpha := b.splat(b.realArg("alpha"))
		update(b, func(v asm.Vec) { b.Do(op, v, v, alpha) })
	}
}

// conjugate: x = conj(x).
func conjugate(b builder) {
	signs, minus := b.constant(1), b.constant(-1)
	b.Do(asm.ZipLow, signs, signs, minus)
	update(b, func(v asm.Vec) { b.Do(asm.Mul, v, v, signs) })
}

// update passes every vector of x through change.
func update(b builder, change func(asm.Vec)) {
	n, x := b.IntArg("n"), b.IntArg("x")
	b.sweep(n, 4, []asm.Reg{x}, func(s step) {
		v := s.load(x)
		change(v)
		s.store(x, v)
	})
}

// swap: x, y = y, x.
func swap(b builder) {
	n, x, y := b.IntArg("n"), b.IntArg("x"), b.IntArg("y")
	b.sweep(n, 4, []asm.Reg{x, y}, func(s step) {
		u, v := s.load(x), s.load(y)
		s.store(x, v)
		s.store(y, u)
	})
}

// rotate: x, y = h11·x + h12·y, h21·x + h22·y. Nothing is fused, so that the products that a rotation is built to
// cancel do cancel.
func rotate(b builder) {
	n, x, y := b.IntArg("n"), b.IntArg("x"), b.IntArg("y")
	h11, h12, h21, h22 := b.splat(b.Arg("h11")), b.splat(b.Arg("h12")), b.splat(b.Arg("h21")), b.splat(b.Arg("h22"))
	b.sweep(n, 4, []asm.Reg{x, y}, func(s step) {
		u, v, first, term := s.load(x), s.load(y), b.Vec(), b.Vec()
		b.Do(asm.Mul, first, u, h11)
		b.Do(asm.Mul, term, v, h12)
		b.Do(asm.Add, first, first, term)
		b.Do(asm.Mul, u, u, h21)
		b.Do(asm.Mul, v, v, h22)
		b.Do(asm.Add, u, u, v)
		s.store(x, first)
		s.store(y, u)
	})
}

// dot: Σ x·y, or Σ conj(x)·y.
func dot(conjugate bool) func(builder) {
	return func(b builder) {
		n, x, y := b.IntArg("n"), b.IntArg("x"), b.IntArg("y")
		slots := 8 / b.parts
		sum := b.newDotSum(slots)
		b.sweep(n, slots, []asm.Reg{x, y}, func(s step) { s.addDots([]dotSum{sum}, []asm.Reg{x}, s.load(y)) })
		b.returnElement(b.finish(sum, conjugate))
	}
}

// sumSquares: Σ |x|².
func sumSquares(b builder) {
	reduce(b, asm.Add, func(sum, v asm.Vec) { b.Do(asm.MulAdd, sum, v, v) })
}

// sumAbs: Σ |re x| + |im x|.
func sumAbs(b builder) {
	magnitude := b.magnitudeMask()
	reduce(b, asm.Add, func(sum, v asm.Vec) {
		b.Do(asm.And, v, v, magnitude)
		b.Do(asm.Add, sum, sum, v)
	})
}

// maxAbs: max |re x| + |im x|, ignoring NaN.
func maxAbs(b builder) {
	magnitude := b.magnitudeMask()
	reduce(b, asm.Max, func(largest, v asm.Vec) {
		b.Do(asm.And, v, v, magnitude)
		if b.isComplex() {
			swapped := b.Vec()
			b.SwapPairs(swapped, v)
			b.Do(asm.Add, v, v, swapped)
		}
		b.Do(asm.Max, largest, largest, v)
	})
}

func (b builder) magnitudeMask() asm.Vec {
	v := b.Vec()
	b.SplatBits(v, 1<<(8*b.Lane-1)-1)
	return v
}

// reduce takes every vector of x into an accumulator, and returns all their lanes combined by op.
func reduce(b builder, op asm.Op, take func(accumulator, v asm.Vec)) {
	n, x := b.IntArg("n"), b.IntArg("x")
	accumulators := b.Zeros(8)
	b.sweep(n, len(accumulators), []asm.Reg{x}, func(s step) { take(accumulators[s.slot], s.load(x)) })
	b.returnFloat64(b.fold(op, accumulators, b.lane))
}

// dotWide: Σ x·y for float32, in float64.
func dotWide(b builder) {
	n, x, y := b.IntArg("n"), b.IntArg("x"), b.IntArg("y")
	sums := b.Zeros(4)
	b.sweepWide(n, len(sums), []asm.Reg{x, y}, nil, func(s step, wide []asm.Vec) {
		b.Do(asm.MulAdd, sums[s.slot], wide[0], wide[1])
	})
	b.returnFloat64(b.fold(asm.Add, sums, 8))
}

// addWide: y += x, from float32 to float64.
func addWide(b builder) {
	n, x, y := b.IntArg("n"), b.IntArg("x"), b.IntArg("y")
	b.sweepWide(n, 4, []asm.Reg{x}, []asm.Reg{y}, func(s step, wide []asm.Vec) {
		sum := s.load(y)
		b.Do(asm.Add, sum, sum, wide[0])
		s.store(y, sum)
	})
}

// sweepWide is a sweep in float64 lanes that hands body the float32 elements behind narrow, converted.
// Its tail goes one element at a time.
func (b builder) sweepWide(n asm.Reg, unroll int, narrow, wide []asm.Reg, body func(step, []asm.Vec)) {
	b.Lane = 8
	for _, loop := range []struct{ slots, bytes int }{{unroll, b.Width}, {1, b.Width}, {1, 8}} {
		b.Consume(n, loop.slots*loop.bytes/8, func() {
			for slot := range loop.slots {
				b.Scope(func() {
					converted := make([]asm.Vec, len(narrow))
					for i, p := range narrow {
						converted[i] = b.Vec()
						b.Load(converted[i], asm.At(p, slot*loop.bytes/2), asm.Part(loop.bytes/2))
						b.Widen(converted[i], converted[i])
					}
					body(step{b, slot, asm.Part(loop.bytes)}, converted)
				})
			}
			for _, p := range narrow {
				b.AddConst(p, loop.slots*loop.bytes/2)
			}
			for _, p := range wide {
				b.AddConst(p, loop.slots*loop.bytes)
			}
		})
	}
}
