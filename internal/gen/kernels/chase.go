package kernels

import "github.com/ballast/ballast/internal/gen/asm"

// These kernels apply count ≥ 1 reflectors of three elements, each one place further on than the last. A reflector is five
// numbers, v₁, v₂, t₀, t₁ and t₂: it subtracts tᵢ·(x₀ + v₁·x₁ + v₂·x₂) from each xᵢ.

// reflectRows applies them to rows of n elements.
func reflectRows(b builder) {
	a, stride := b.IntArg("a"), b.strideArg("stride")
	b.eachReflector(false, func(factors []factor) {
		rows := []asm.Reg{b.CopyOf(a), b.Reg(), b.Reg()}
		b.AddInt(a, a, stride)
		b.MoveInt(rows[1], a)
		b.AddInt(rows[2], a, stride)
		b.inPlace().sweep(b.IntArg("n"), 2, rows, func(s step) {
			s.reflectThree(factors, s.at(rows[0]), s.at(rows[1]), s.at(rows[2]))
		})
	})
}

// reflectColumns applies their conjugates to columns of n ≥ 1 elements.
func reflectColumns(b builder) {
	a, stride := b.IntArg("a"), b.strideArg("stride")
	b.Narrowed(narrowest, func() {
		b.eachReflector(true, func(factors []factor) {
			row := b.CopyOf(a)
			b.Repeat(b.IntArg("n"), 1, func() {
				b.elementStep(0).reflectThree(factors, asm.At(row, 0), asm.At(row, b.size()), asm.At(row, 2*b.size()))
				b.AddInt(row, row, stride)
			})
			b.AddConst(a, b.size())
		})
	})
}

func (b builder) eachReflector(conjugate bool, body func([]factor)) {
	const numbers = 5
	reflector := b.IntArg("reflectors")
	b.Repeat(b.IntArg("count"), 1, func() {
		factors := b.factorsOf(numbers, func(i int) number { return b.numberAt(asm.At(reflector, i*b.size())) }, false)
		for i := 0; conjugate && b.isComplex() && i < numbers; i++ {
			b.SwapPairs(factors[i].im, factors[i].im)
		}
		body(factors)
		b.AddConst(reflector, numbers*b.size())
	})
}

func (s step) reflectThree(factors []factor, places ...asm.Addr) {
	sum, x := s.Vec(), []asm.Vec{s.Vec(), s.Vec(), s.Vec()}
	for i, place := range places {
		s.Load(x[i], place, s.part)
	}
	s.Do(asm.Or, sum, x[0], x[0])
	s.mulAdd(sum, factors[0], x[1])
	s.mulAdd(sum, factors[1], x[2])
	product := s.operand(sum)
	for i, place := range places {
		s.apply(asm.MulSub, x[i], factors[2+i], product)
		s.Store(place, x[i], s.part)
	}
}
