package kernels

import "github.com/ballast/ballast/internal/gen/asm"

// A kernel that adds across lanes rounds in a way that depends on the width of its vectors. So that every instruction set gives
// the same bits, such a kernel is written for one width, and fold refuses any other:
//
//   - AVX2 has that width.
//   - NEON holds each vector in two registers.
//   - AVX-512 holds two accumulators side by side in one register during a main loop, and then goes on as AVX2 does.
//
// The kernels for vectors in main memory, and for strided ones, sum 16 bytes wide everywhere. The 256-bit ones for main memory
// pair their accumulators as AVX-512 does.

// sumWidth must equal tuning.SumBytes.
const sumWidth = 32

// summing returns the builder for a kernel that adds across lanes. It must be the kernel's first call.
func (b builder) summing() builder {
	switch b.sums = true; {
	case b.strided || isUncached(b.Target) && b.Width == narrowest:
	case isUncached(b.Target):
		b.Width, b.isHalved = narrowest, true
	case b.Width < sumWidth:
		b.UsePairs()
	case b.Width > sumWidth: // a masked tail would put the last elements in other lanes
		b.Width, b.unmasked, b.isHalved = sumWidth, true, true
	}
	return b
}

// requireSumming guards an operation whose result would otherwise follow the instruction set.
func (b builder) requireSumming(op asm.Op) {
	if op != asm.Max && !b.sums {
		panic("kernels: a kernel that adds across lanes must start with summing")
	}
}

// atFullWidth runs body with the machine's own vectors, if summing has halved them. It is for work that is lane by lane.
func (b builder) atFullWidth(body func()) {
	if b.isHalved {
		b.Width *= 2
		defer func() { b.Width /= 2 }()
	}
	body()
}

// canPair reports whether a sweep's main loop can keep each even slot's accumulators beside those of the next slot.
func (b builder) canPair(lists [][]asm.Vec, unroll int) bool {
	for _, list := range lists {
		if len(list)%2 != 0 {
			return false
		}
	}
	return b.isHalved && len(lists) > 0 && unroll%2 == 0
}

// pairedLoop is that main loop. The accumulators must start as zeros.
func (b builder) pairedLoop(lists [][]asm.Vec, n asm.Reg, unroll int, pointers []asm.Reg, body func(step)) {
	half := b.Width
	b.Repeat(n, unroll*b.perVec(), func() {
		for slot := 0; slot < unroll; slot += 2 {
			b.atFullWidth(func() { b.Scope(func() { body(step{b, slot, slot * half, asm.Whole}) }) })
		}
		b.advance(pointers, unroll*half)
	})
	for _, list := range lists {
		for slot := 0; slot < len(list); slot += 2 {
			b.ShiftDown(list[slot+1], list[slot], half)
		}
	}
}
