package kernels

import (
	"slices"

	"github.com/ballast/ballast/internal/gen/asm"
)

// triangle walks over the n rows of a triangular matrix, from the top or the bottom, a group of up to four at a time.
// Each group has two parts:
//
//   - The corner is the small triangle on the diagonal. It is handled element by element.
//   - The common columns are the rectangle beside it, where every row of the group has an element. They go by vectors.
//
// The argument a points at the diagonal element where the walk starts, and x and y at the matching elements of the
// vectors. stride leads from that row to the next row of the walk.
type triangle struct {
	builder
	growing   bool // whether the rows get longer
	direction int  // 1 down, or −1 up

	left, diagonal, stride asm.Reg
	height                 int // the number of rows in the current group
}

// walk starts a walk over an upper or a lower triangle: from its shortest row if growing is set, and otherwise from its
// longest.
func (b builder) walk(upper, growing bool) triangle {
	t := triangle{builder: b, growing: growing, direction: 1, left: b.IntArg("n"), diagonal: b.IntArg("a"), stride: b.strideArg("stride")}
	if upper == growing {
		t.direction = -1
	}
	return t
}

// eachGroup runs body on each group of rows, and advances the pointers in vectors with them. If n is not a multiple of
// the full height, the remainder makes groups of one or two rows, at the end where the rows are short.
func (t triangle) eachGroup(vectors []asm.Reg, body func(group triangle)) {
	most := t.groupHeight()
	group := func(height int) func() {
		return func() {
			t.height = height
			t.Scope(func() { body(t) })
			t.advance(vectors, t.direction*height*t.size())
		}
	}
	lower := func(height int) {
		t.IfSet(t.left, log2(height), func() {
			group(height)()
			t.AddConst(t.left, -height)
		})
	}
	for height := 1; t.growing && height < most; height *= 2 {
		lower(height)
	}
	t.Consume(t.left, most, group(most))
	for height := most / 2; !t.growing && height >= 1; height /= 2 {
		lower(height)
	}
}

// rows returns pointers to the group's rows, all at the column of the group's first diagonal element. The last call for
// a group must set last, which moves the walk on to the next group.
func (t triangle) rows(last bool) []asm.Reg {
	rows := make([]asm.Reg, t.height)
	for i := range rows {
		rows[i] = t.Reg()
	}
	t.Scope(func() {
		next, stride, growth := t.diagonal, t.stride, t.strideArg("growth")
		if !last {
			next, stride = t.CopyOf(next), t.CopyOf(stride)
		}
		for _, row := range rows {
			t.MoveInt(row, next)
			t.AddInt(next, next, stride)
			t.AddInt(stride, stride, growth)
		}
		t.AddConst(next, t.direction*t.height*t.size())
	})
	return rows
}

// column is the step for one column of the corner.
func (t triangle) column(j int) step { return t.elementStep(t.direction * j) }

// has reports whether row i and column j of the corner, counted in the walk's direction, lie in the stored triangle.
func (t triangle) has(i, j int) bool { return i == j || t.growing == (j < i) }

// common sweeps the group's common columns. It consumes rows. It leaves vectors as they are, and passes body copies
// that follow the sweep. A group of one row is always the triangle's shortest row, so it has no such columns.
func (t triangle) common(rows, vectors []asm.Reg, body func(s step, vectors []asm.Reg)) {
	if t.height == 1 {
		return
	}
	t.Scope(func() {
		n, copies := t.Reg(), make([]asm.Reg, len(vectors))
		for i, v := range vectors {
			copies[i] = t.CopyOf(v)
		}
		pointers, nearest := slices.Concat(rows, copies), t.height
		if t.growing {
			t.LoadInt(n, t.Arg("n"), 8)
			t.SubInt(n, t.left)
			nearest = -1
		} else {
			t.MoveInt(n, t.left)
			t.AddConst(n, -t.height)
		}
		if nearest *= t.direction; nearest < 0 { // the columns lie before the corner
			t.ShiftLeft(n, log2(t.size()))
			for _, p := range pointers {
				t.SubInt(p, n)
			}
			t.ShiftRight(n, log2(t.size()))
			nearest++
		}
		if nearest != 0 {
			t.advance(pointers, nearest*t.size())
		}
		t.sweep(n, 1, pointers, func(s step) { body(s, copies) })
	})
}

// mirrorTriangle: y += alpha·A·x, for the Hermitian A of which one triangle is stored.
func mirrorTriangle(upper bool) func(builder) {
	return func(b builder) {
		b = b.summing()
		t, x, y, signs := b.inPlace().walk(upper, !upper), b.IntArg("x"), b.IntArg("y"), b.signs()
		t.eachGroup([]asm.Reg{x, y}, func(g triangle) {
			// Each stored A[i,j] counts twice: in row i's dot product with x, and conjugated, as a term of y[j].
			rows, sums := g.rows(true), b.newDotSums(g.height, 1)
			b.Narrowed(narrowest, func() { g.mirrorCorner(sums, rows, x, signs) })
			b.Scope(func() {
				factors := b.rowFactors(g.height, x, true)
				g.common(rows, []asm.Reg{x, y}, func(s step, v []asm.Reg) { s.mirror(sums, factors, rows, v[0], v[1]) })
			})
			b.addScaledSums(y, sums, signs)
		})
	}
}

// mirrorCorner adds the product of the whole Hermitian corner and x to sums.
func (t triangle) mirrorCorner(sums []dotSum, rows []asm.Reg, x asm.Reg, signs asm.Vec) {
	var xs []operand
	for j := range rows {
		xs = append(xs, t.operand(t.column(j).load(x)))
	}
	a := t.Vec()
	for i, row := range rows {
		for j := range rows {
			switch s := t.column(j); {
			case i == j:
				t.Load(a, s.at(row), asm.Part(t.lane))
				s.addTerm(asm.MulAdd, sums[i], a, xs[j])
			case t.has(i, j):
				t.Load(a, s.at(row), s.part)
				s.addTerm(asm.MulAdd, sums[i], a, xs[j])
				op := asm.MulAdd
				if t.isComplex() { // conj(a) = −a·signs
					op = asm.MulSub
					t.Do(asm.Mul, a, a, signs)
				}
				s.addTerm(op, sums[j], a, xs[i])
			}
		}
	}
}

// updateTriangle: A += alpha·x·yᴴ, and conj(alpha)·y·xᴴ too if twice is set. The diagonal becomes real.
func updateTriangle(twice bool) func(upper bool) func(builder) {
	return func(upper bool) func(builder) {
		return func(b builder) {
			t, x, y := b.inPlace().walk(upper, !upper), b.IntArg("x"), b.IntArg("y")
			t.eachGroup([]asm.Reg{x, y}, func(g triangle) { g.updateGroup(x, y, twice) })
		}
	}
}

// updateGroup is updateTriangle for one group of rows.
func (t triangle) updateGroup(x, y asm.Reg, twice bool) {
	// Row i gains (alpha·x[i])·conj(y), and for a rank-2 update (conj(alpha)·y[i])·conj(x) too.
	rows, terms := t.rows(true), []term{{t.rowFactors(t.height, x, true), y}}
	vectors := []asm.Reg{y}
	if twice {
		terms, vectors = append(terms, term{t.partnerFactors(t.height, y), x}), append(vectors, x)
	}

	// Update the corner a column at a time, and then the common columns by vectors.
	for j := range rows {
		t.Narrowed(narrowest, func() { t.updateColumn(terms, rows, j) })
	}
	t.common(rows, vectors, func(s step, v []asm.Reg) {
		for i := range terms {
			terms[i].vector = v[i]
		}
		s.update(terms, rows, nil)
	})
}

// updateColumn adds the terms to column j of the corner, and clears the imaginary part of its diagonal element.
func (t triangle) updateColumn(terms []term, rows []asm.Reg, j int) {
	stored := make([]asm.Reg, len(rows))
	for i, row := range rows {
		if t.has(i, j) {
			stored[i] = row
		}
	}
	t.column(j).update(terms, stored, func(i int, v asm.Vec) {
		if i == j && t.isComplex() {
			t.Do(asm.ZipLow, v, v, t.Zeros(1)[0])
		}
	})
}
