package asm

// UsePairs makes a NEON function's vectors 32 bytes wide, each in two registers. They then behave as AVX2's do, to the bit.
// It must come before any vector is taken.
func (f *Func) UsePairs() {
	if f.usesVectors {
		panic("asm: a vector is already in use")
	}
	f.Vecs, f.Width = f.Vecs/2, 2*f.Width
	f.Machine = pairs{integerMachine: f.Machine, single: f.Machine, f: f}
}

// pairs keeps a vector's low half in its own register, and its high half Vecs registers further on. It has only the vector
// operations that sums need.
type pairs struct {
	integerMachine
	vectorMachine // is nil
	single        vectorMachine
	f             *Func
}

const halfBytes = 16

func (m pairs) high(v Vec) Vec { return v + Vec(m.f.Vecs) }

// write emits an operation that sets so many low bytes of dst. half emits it for one half, given that half's registers and
// its offset. As on x86, the rest of dst becomes zero.
func (m pairs) write(dst Vec, bytes int, half func(of func(Vec) Vec, offset int)) {
	m.inHalves(bytes, half)
	if bytes <= halfBytes {
		m.single.Zero(m.high(dst))
	}
}

// inHalves does the high half first, since that may be made from the low half of its own destination.
func (m pairs) inHalves(bytes int, half func(of func(Vec) Vec, offset int)) {
	width := m.f.Width
	if m.f.Width = min(width, halfBytes); bytes > halfBytes {
		half(m.high, halfBytes)
	}
	half(func(v Vec) Vec { return v }, 0)
	m.f.Width = width
}

func (m pairs) bytes(p Part) int {
	switch p {
	case Masked:
		panic("asm: pairs have no masks")
	case Whole:
		return m.f.Width
	}
	return int(p)
}

func (m pairs) Load(dst Vec, src Addr, p Part) {
	bytes := m.bytes(p)
	m.write(dst, bytes, func(of func(Vec) Vec, offset int) {
		m.single.Load(of(dst), src.Plus(offset), Part(min(bytes, halfBytes)))
	})
}

func (m pairs) Store(dst Addr, src Vec, p Part) {
	bytes := m.bytes(p)
	m.inHalves(bytes, func(of func(Vec) Vec, offset int) {
		m.single.Store(dst.Plus(offset), of(src), Part(min(bytes, halfBytes)))
	})
}

func (m pairs) Splat(dst Vec, src Addr) {
	m.write(dst, m.f.Width, func(of func(Vec) Vec, _ int) { m.single.Splat(of(dst), src) })
}

func (m pairs) SplatBits(dst Vec, bits uint64) {
	m.write(dst, m.f.Width, func(of func(Vec) Vec, _ int) { m.single.SplatBits(of(dst), bits) })
}

func (m pairs) Spread(dst, src Vec) {
	m.write(dst, m.f.Width, func(of func(Vec) Vec, _ int) { m.single.Spread(of(dst), src) })
}

func (m pairs) Zero(dst Vec) {
	m.write(dst, m.f.Width, func(of func(Vec) Vec, _ int) { m.single.Zero(of(dst)) })
}

func (m pairs) Do(op Op, dst, a, b Vec) {
	m.write(dst, m.f.Width, func(of func(Vec) Vec, _ int) { m.single.Do(op, of(dst), of(a), of(b)) })
}

func (m pairs) MulAddFrom(dst, a Vec, src Addr, p Part, spare Vec) {
	m.Load(spare, src, p)
	m.Do(MulAdd, dst, a, spare)
}

func (m pairs) SwapPairs(dst, src Vec) {
	m.write(dst, m.f.Width, func(of func(Vec) Vec, _ int) { m.single.SwapPairs(of(dst), of(src)) })
}

func (m pairs) ShiftDown(dst, src Vec, n int) {
	m.write(dst, n, func(func(Vec) Vec, int) {
		if n == halfBytes {
			m.single.Do(Or, dst, m.high(src), m.high(src))
		} else {
			m.single.ShiftDown(dst, src, n)
		}
	})
}

func (m pairs) Widen(dst, src Vec) {
	m.write(dst, m.f.Width, func(of func(Vec) Vec, offset int) {
		from := src
		if offset > 0 {
			from = of(dst)
			m.single.ShiftDown(from, src, halfBytes/2)
		}
		m.single.Widen(of(dst), from)
	})
}
