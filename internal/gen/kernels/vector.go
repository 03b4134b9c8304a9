package kernels

import "github.com/ballast/ballast/internal/gen/asm"

// strided turns a kernel for contiguous vectors into one that takes their increments too.
func strided(kernel func(builder)) func(builder) {
	return func(b builder) {
		b.strided = true
		b.Narrowed(narrowest, func() { kernel(b) })
	}
}

// move: y = x.
func move(b builder) {
	n, x, y := b.IntArg("n"), b.IntArg("x"), b.IntArg("y")
	b.sweep(n, 4, []asm.Reg{x, y}, func(s step) { s.store(y, s.load(x)) })
}

// stream: y = x, for n cache lines, with stores that bypass the cache. y must be aligned.
func stream(b builder) {
	n, x, y := b.IntArg("n"), b.IntArg("x"), b.IntArg("y")
	b.intel = false // a prefetch of y would cache it
	line := b.contiguousRun([]asm.Reg{x, y}, func(s step) { b.Stream(s.at(y), s.load(x)) })
	b.Consume(n, 1, func() { line(cacheLine/b.Width, 1) })
	b.Fence()
}

// axpy: y += alpha·x.
func axpy(b builder) {
	n, x, y := b.IntArg("n"), b.IntArg("x"), b.IntArg("y")
	alpha := b.factor(b.numberArg("alpha"), false)
	b.inPlace().sweep(n, 4, []asm.Reg{x, y}, func(s step) {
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

// scalReal: x = real(alpha)·x, lane by lane.
func scalReal(b builder) {
	alpha := b.splat(b.realArg("alpha"))
	update(b, func(v asm.Vec) { b.Do(asm.Mul, v, v, alpha) })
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
	b.inPlace().sweep(n, 4, []asm.Reg{x}, func(s step) {
		v := s.load(x)
		change(v)
		s.store(x, v)
	})
}

// multiply: y = x ⊙ y, for real types.
func multiply(b builder) {
	n, x, y := b.IntArg("n"), b.IntArg("x"), b.IntArg("y")
	b.inPlace().sweep(n, 4, []asm.Reg{x, y}, func(s step) {
		v := s.load(y)
		b.Do(asm.Mul, v, v, s.load(x))
		s.store(y, v)
	})
}

// swap: x, y = y, x.
func swap(b builder) {
	n, x, y := b.IntArg("n"), b.IntArg("x"), b.IntArg("y")
	b.inPlace().sweep(n, 4, []asm.Reg{x, y}, func(s step) {
		u, v := s.load(x), s.load(y)
		s.store(x, v)
		s.store(y, u)
	})
}

// rotate: x, y = h11·x + h12·y, h21·x + h22·y. It uses no fused multiply-add: a rotation is built to make two products
// cancel, and rounding only one of them would leave a residue.
func rotate(b builder) {
	n, x, y := b.IntArg("n"), b.IntArg("x"), b.IntArg("y")
	h11, h12, h21, h22 := b.splat(b.Arg("h11")), b.splat(b.Arg("h12")), b.splat(b.Arg("h21")), b.splat(b.Arg("h22"))
	b.inPlace().sweep(n, 4, []asm.Reg{x, y}, func(s step) {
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
		b = b.summing()
		n, x, y := b.IntArg("n"), b.IntArg("x"), b.IntArg("y")
		slots := 8 / b.parts
		sums := b.newDotSums(1, slots)
		b.sweepDots(sums, n, slots, []asm.Reg{x, y}, func(s step) { s.addDots(sums, []asm.Reg{x}, y) })
		b.returnElement(b.finish(sums[0], conjugate))
	}
}

// sumSquares: Σ |x|².
func sumSquares(b builder) {
	b = b.summing()
	b.returnFloat64(reduce(b, asm.Add, func(sum, v asm.Vec) { b.Do(asm.MulAdd, sum, v, v) }))
}

// sumAbs: Σ |re x| + |im x|.
func sumAbs(b builder) {
	b = b.summing()
	magnitude := b.magnitudeMask()
	b.returnFloat64(reduce(b, asm.Add, func(sum, v asm.Vec) {
		b.Do(asm.And, v, v, magnitude)
		b.Do(asm.Add, sum, sum, v)
	}))
}

// addAbs: y += |x|, for real types. It returns Σ |x|.
func addAbs(b builder) {
	b = b.summing()
	n, x, y := b.IntArg("n"), b.IntArg("x"), b.IntArg("y")
	magnitude, sums := b.magnitudeMask(), b.Zeros(4)
	b.sweepInto(asm.Add, [][]asm.Vec{sums}, n, len(sums), []asm.Reg{x, y}, func(s step) {
		v := s.load(x)
		b.Do(asm.And, v, v, magnitude)
		b.Do(asm.Add, sums[s.slot], sums[s.slot], v)
		b.Do(asm.Add, v, v, s.load(y))
		s.store(y, v)
	})
	b.returnFloat64(b.fold(asm.Add, spare(sums), b.lane))
}

// maxAbs: max |re x| + |im x|, ignoring NaN.
func maxAbs(b builder) { b.returnFloat64(b.largest(b.magnitudeMask())) }

// indexOfMax: the first index at which |re x| + |im x| is largest. One pass finds that value. A second finds the first
// vector that holds it, and then the element.
func indexOfMax(b builder) {
	magnitude := b.magnitudeMask()
	largest, n, x := b.largest(magnitude), b.IntArg("n"), b.IntArg("x")
	b.Spread(largest, largest)
	search := func(count int, s step) {
		found := b.NewLabel("found")
		b.Consume(n, count, func() {
			v := s.load(x)
			b.toSizes(v, magnitude)
			b.BranchIfAnyEqual(v, largest, found)
			b.AddConst(x, count*b.size())
		})
		b.Place(found)
	}
	b.Narrowed(32, func() { search(b.perVec(), step{builder: b}) })
	b.Narrowed(narrowest, func() { search(1, b.elementStep(0)) })
	index := b.IntArg("n")
	b.SubInt(index, n)
	b.StoreInt(b.Arg("ret"), index, 8)
}

func (b builder) largest(magnitude asm.Vec) asm.Vec {
	return reduce(b, asm.Max, func(largest, v asm.Vec) {
		b.toSizes(v, magnitude)
		b.Do(asm.Max, largest, largest, v)
	})
}

// toSizes replaces each part of an element by |re| + |im|.
func (b builder) toSizes(v, magnitude asm.Vec) {
	b.Do(asm.And, v, v, magnitude)
	if b.isComplex() {
		b.Scope(func() { b.Do(asm.Add, v, v, b.operand(v).swapped) })
	}
}

// magnitudeMask returns lanes with every bit set but the sign, so that And takes absolute values.
func (b builder) magnitudeMask() asm.Vec {
	v := b.Vec()
	b.atFullWidth(func() { b.SplatBits(v, 1<<(8*b.Lane-1)-1) })
	return v
}

// reduce sweeps x, and calls take to merge each vector into one of eight accumulators. It then combines all their lanes
// by op, and returns a register with the result in its first lane.
func reduce(b builder, op asm.Op, take func(accumulator, v asm.Vec)) asm.Vec {
	n, x, accumulators := b.IntArg("n"), b.IntArg("x"), b.Zeros(8)
	b.sweepInto(op, [][]asm.Vec{accumulators}, n, len(accumulators), []asm.Reg{x}, func(s step) { take(accumulators[s.slot], s.load(x)) })
	return b.fold(op, spare(accumulators), b.lane)
}

// dotWide: Σ x·y for float32, in float64.
func dotWide(b builder) {
	b = b.summing()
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

// sweepWide is a sweep in float64 arithmetic. The pointers in narrow are to float32 vectors, whose elements body gets
// already loaded and converted. Those in wide are to float64 vectors. The tail goes one element at a time.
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
					body(step{b, slot, slot * b.Width, asm.Part(loop.bytes)}, converted)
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
