package kernels

import "github.com/ballast/ballast/internal/gen/asm"

// step is the work of a sweep on one vector, or on part of one. Its methods load and store at the step's offset.
type step struct {
	builder
	slot   int // which accumulator to use, so that the steps of an unrolled loop do not wait for each other
	offset int // from the pointers, in bytes
	part   asm.Part
}

// elementStep returns a step for the single element at index i from the pointers.
func (b builder) elementStep(i int) step { return step{b, 0, i * b.size(), asm.Part(b.size())} }

func (s step) at(p asm.Reg) asm.Addr { return asm.At(p, s.offset) }

func (s step) load(p asm.Reg) asm.Vec {
	v := s.Vec()
	s.Load(v, s.at(p), s.part)
	return v
}

func (s step) store(p asm.Reg, v asm.Vec) { s.Store(s.at(p), v, s.part) }

// prefetch starts to load the memory so many bytes past the step's, once for each cache line.
func (s step) prefetch(p asm.Reg, bytes int) {
	if s.part == asm.Whole && s.offset%cacheLine == 0 {
		s.Prefetch(s.at(p).Plus(bytes))
	}
}

// sweep emits a loop over n elements of the vectors that pointers point to, and calls body to emit each step. The main
// loop takes unroll vectors at a time. The remainder takes half as many, and so on, and ends with less than a vector.
// It consumes n and the pointers.
func (b builder) sweep(n asm.Reg, unroll int, pointers []asm.Reg, body func(step)) {
	b.sweepInto(asm.Add, nil, n, unroll, pointers, body)
}

// sweepInto is a sweep for reductions. Each of lists has an accumulator for each slot of the unrolled loop. After the
// main loop, op merges each list into its first spareSlots, and the remainder uses only those. So a vector too short
// for the main loop never pays for merging the others.
func (b builder) sweepInto(op asm.Op, lists [][]asm.Vec, n asm.Reg, unroll int, pointers []asm.Reg, body func(step)) {
	b.Scope(func() {
		perStep, run := b.perVec(), b.contiguousRun(pointers, body)
		if b.strided {
			perStep, run = 1, b.stridedRun(pointers, body)
		}
		// The main loop.
		b.Unless(n, asm.Less, unroll*perStep, func() {
			if b.canPair(lists, unroll) {
				b.pairedLoop(lists, n, unroll, pointers, body)
			} else {
				b.Repeat(n, unroll*perStep, func() { run(unroll, unroll) })
			}
			for _, list := range lists {
				b.combine(op, list, spareSlots)
			}
		})
		if unroll*perStep == 1 {
			return
		}
		// The remainder: each set bit of n stands for one run, of half the length of the one before.
		b.Unless(n, asm.Equal, 0, func() {
			for steps := unroll / 2; steps >= 1; steps /= 2 {
				b.IfSet(n, log2(steps*perStep), func() { run(steps, spareSlots) })
			}
			if perStep > 1 {
				b.tail(n, unroll, pointers, body)
			}
		})
	})
}

// spareSlots is the number of accumulators in each list that stay in use after a sweep's main loop.
const spareSlots = 2

func (b builder) advance(pointers []asm.Reg, bytes int) {
	for _, p := range pointers {
		b.AddConst(p, bytes)
	}
}

// contiguousRun returns a function that emits so many whole-vector steps, and then advances the pointers.
func (b builder) contiguousRun(pointers []asm.Reg, body func(step)) func(steps, slots int) {
	return func(steps, slots int) {
		for i := range steps {
			s := step{b, i % slots, i * b.Width, asm.Whole}
			if steps*b.Width >= cacheLine {
				s.prefetchUncached(pointers)
			}
			b.Scope(func() { body(s) })
		}
		b.advance(pointers, steps*b.Width)
	}
}

// prefetchUncached prefetches 3 KiB ahead in the 128-bit kernels, which serve vectors in main memory. It does so only
// for Intel's cores, whose own prefetcher stops at the end of a page.
func (s step) prefetchUncached(pointers []asm.Reg) {
	if s.intel && s.Name == asm.AVX128.Name {
		for _, p := range pointers {
			s.prefetch(p, 48*cacheLine)
		}
	}
}

// stridedRun is contiguousRun for strided vectors, where a step is one element.
func (b builder) stridedRun(pointers []asm.Reg, body func(step)) func(steps, slots int) {
	var increments []asm.Reg
	for i := range pointers {
		increments = append(increments, b.strideArg([]string{"incX", "incY"}[i]))
	}
	return func(steps, slots int) {
		for i := range steps {
			b.Scope(func() { body(step{b, i % slots, 0, asm.Part(b.size())}) })
			for j, p := range pointers {
				b.AddInt(p, p, increments[j])
			}
		}
	}
}

// tail finishes a sweep's last elements, which are less than a vector: in one masked step, or in steps of halving
// width.
func (b builder) tail(n asm.Reg, unroll int, pointers []asm.Reg, body func(step)) {
	if b.CheapMasks && !b.unmasked {
		masked := func() {
			b.setMask(n)
			body(step{b, 0, 0, asm.Masked})
		}
		if unroll == 1 {
			masked()
			return
		}
		b.AndConst(n, b.perVec()-1)
		b.Unless(n, asm.Equal, 0, masked)
		return
	}
	for bytes := b.Width / 2; bytes >= b.size(); bytes /= 2 {
		b.IfSet(n, log2(bytes/b.size()), func() {
			body(step{b, 0, 0, asm.Part(bytes)})
			if bytes > b.size() {
				b.advance(pointers, bytes)
			}
		})
	}
}

// inPlace returns a builder whose sweeps have no masked tail. A load cannot take its data from a masked store that is
// still on its way to the cache, so a short vector that is updated again and again would wait each time.
func (b builder) inPlace() builder {
	b.unmasked = true
	return b
}
