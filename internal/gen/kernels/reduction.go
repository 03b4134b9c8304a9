package kernels

import "github.com/ballast/ballast/internal/gen/asm"

// updateAndMultiply does A −= p·rᵀ + q·sᵀ and then y += A·x, on the rows [from, to) and the bytes [left, right) of each,
// which are whole lines. If mirrors is set it also does yCols += Aᴴ·xRows. Real types take two rows at a time.
//
// In a triangle, each row starts at the line of its diagonal element, and that line has no part in yCols.
func updateAndMultiply(mirrors bool) func(builder) {
	return func(b builder) {
		b = b.summing()
		height, signs := 2/b.parts, b.signs()
		i, row, right := b.strideArg("from"), b.strideArg("from"), b.IntArg("right")
		b.MulIntFrom(row, b.Arg("stride"))
		b.Scope(func() { b.AddInt(row, row, b.IntArg("a")) })
		b.Count(i, b.strideArg("to"), height*b.size(), func() {
			sums := b.newDotSums(height, map[bool]int{false: 2, true: 1}[mirrors]) // mirroring is enough work between a sum's terms
			b.Scope(func() { b.newRowUpdate(mirrors, i, row, sums).sweep(i, right) })
			y := b.IntArg("y")
			b.AddInt(y, y, i)
			b.eachTotal(sums, signs, func(s step, totals asm.Vec) {
				b.Do(asm.Add, totals, totals, s.load(y))
				s.store(y, totals)
			})
			stride := b.strideArg("stride")
			for range height {
				b.AddInt(row, row, stride)
			}
		})
	}
}

// rowUpdate is a group of rows with their elements of p, q and xRows, and the vectors that run along them.
type rowUpdate struct {
	builder
	rows           []asm.Reg
	p, q, xRows    []factor
	r, s, x, yCols asm.Reg
	sums           []dotSum
}

func (b builder) newRowUpdate(mirrors bool, i, row asm.Reg, sums []dotSum) rowUpdate {
	u := rowUpdate{builder: b, rows: []asm.Reg{row}, sums: sums}
	at := b.Reg()
	elements := func(name string, conjugate bool) []factor {
		b.LoadInt(at, b.Arg(name), 8)
		return b.factorsOf(len(sums), func(j int) number { return b.numberAt(asm.Indexed(at, i, 1).Plus(j * b.size())) }, conjugate)
	}
	if u.p, u.q = elements("p", false), elements("q", false); mirrors {
		u.xRows, u.yCols = elements("xRows", true), b.IntArg("yCols")
	}
	if len(sums) > 1 {
		u.rows = append(u.rows, b.strideArg("stride"))
		b.AddInt(u.rows[1], u.rows[1], row)
	}
	u.r, u.s, u.x = at, b.IntArg("s"), b.IntArg("x")
	b.LoadInt(u.r, b.Arg("r"), 8)
	return u
}

func (u rowUpdate) sweep(i, right asm.Reg) {
	offset := u.IntArg("left")
	if u.xRows != nil {
		u.If("triangle", func() {
			u.UnlessLess(i, offset, func() {
				u.MoveInt(offset, i)
				u.AndConst(offset, -cacheLine)
				u.line(offset, false)
				u.AddConst(offset, cacheLine)
			})
		}, nil)
	}
	u.Count(offset, right, cacheLine, func() { u.line(offset, u.xRows != nil) })
}

func (u rowUpdate) line(offset asm.Reg, mirrors bool) {
	for slot := range cacheLine / u.Width {
		u.Scope(func() { u.vector(step{u.builder, slot, slot * u.Width, asm.Whole}, offset, mirrors) })
	}
}

func (u rowUpdate) vector(s step, offset asm.Reg, mirrors bool) {
	at := func(p asm.Reg) asm.Addr { return asm.Indexed(p, offset, 1).Plus(s.offset) }
	load := func(p asm.Reg) asm.Vec {
		v := s.Vec()
		s.Load(v, at(p), asm.Whole)
		return v
	}
	var a []asm.Vec
	for _, row := range u.rows {
		if a = append(a, load(row)); s.offset == 0 && !u.intel && u.Arch == "amd64" {
			s.Prefetch(at(row).Plus(4 * cacheLine))
		}
	}
	for _, t := range []term{{u.p, u.r}, {u.q, u.s}} {
		s.Scope(func() {
			v := s.operand(load(t.vector))
			for i := range a {
				s.apply(asm.MulSub, a[i], t.factors[i], v)
			}
		})
	}
	s.Scope(func() {
		x := s.operand(load(u.x))
		for i, row := range u.rows {
			s.Store(at(row), a[i], asm.Whole)
			s.addTerm(asm.MulAdd, u.sums[i], a[i], x)
		}
	})
	if mirrors {
		sum := load(u.yCols)
		for i := range a {
			s.mulAdd(sum, u.xRows[i], a[i])
		}
		s.Store(at(u.yCols), sum, asm.Whole)
	}
}

// rotateRows applies count ≥ 1 rotations to neighbouring rows of n elements, which are whole lines. Rotation i, a pair (c, s),
// sets rows i and i+1 to c·x + s·y and c·y − s·x. The second of those stays in registers for the next rotation.
func rotateRows(b builder) {
	offset, stride := b.Reg(), b.strideArg("stride")
	b.SetInt(offset, 0)
	b.Count(offset, b.strideArg("n"), cacheLine, func() {
		count, rotation, row := b.IntArg("count"), b.IntArg("rotations"), b.IntArg("a")
		b.AddInt(row, row, offset)
		x := b.loadLine(asm.At(row, 0))
		b.Repeat(count, 1, func() {
			c, s, y := b.splat(asm.At(rotation, 0)), b.splat(asm.At(rotation, b.lane)), b.loadLine(asm.Indexed(row, stride, 1))
			first := b.Vec()
			for i := range x {
				b.Do(asm.Mul, first, s, y[i])
				b.Do(asm.MulAdd, first, c, x[i])
				b.Store(asm.At(row, i*b.Width), first, asm.Whole)
				b.Do(asm.Mul, y[i], c, y[i])
				b.Do(asm.MulSub, y[i], s, x[i])
				b.Do(asm.Or, x[i], y[i], y[i])
			}
			b.AddInt(row, row, stride)
			b.AddConst(rotation, 2*b.lane)
		})
		b.storeLine(asm.At(row, 0), x)
	})
}
