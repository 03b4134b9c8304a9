package kernels

import "github.com/ballast/ballast/internal/gen/asm"

// The factorisations end their recursion on a slab: a matrix whose rows are one cache line each, with nothing between
// them. A line is such a row in registers. No slab kernel adds across lanes, so all instruction sets give the same bits.

type line []asm.Vec

// The argument masks has three tables. Each gives a line for column j, which starts j elements before these offsets.
const (
	afterColumn  = 1 * cacheLine // all bits are set in the elements after j
	exceptColumn = 3 * cacheLine // all bits are set in the elements other than j
	oneAtColumn  = 5 * cacheLine // element j is 1, and the others are 0
)

func (b builder) lineLength() int { return cacheLine / b.size() }

func (b builder) zeroLine() line { return b.Zeros(cacheLine / b.Width) }

func (b builder) loadLine(src asm.Addr) line {
	l := make(line, cacheLine/b.Width)
	for i := range l {
		l[i] = b.Vec()
		b.Load(l[i], src.Plus(i*b.Width), asm.Whole)
	}
	return l
}

func (b builder) storeLine(dst asm.Addr, l line) {
	for i, v := range l {
		b.Store(dst.Plus(i*b.Width), v, asm.Whole)
	}
}

// combineLines sets l = l op other.
func (b builder) combineLines(op asm.Op, l, other line) {
	for i, v := range l {
		b.Do(op, v, v, other[i])
	}
}

// combineWith sets l = l op (the line at src).
func (b builder) combineWith(op asm.Op, l line, src asm.Addr) {
	b.Scope(func() { b.combineLines(op, l, b.loadLine(src)) })
}

// timesI returns i·l, so that x·l = re(x)·l + im(x)·(i·l). Real types have no use for it.
func (b builder) timesI(l line) line {
	if !b.isComplex() {
		return nil
	}
	turned := make(line, len(l))
	for i, v := range l {
		turned[i] = b.operand(v).swapped
	}
	b.Scope(func() {
		signs := b.signs()
		for _, v := range turned {
			b.Do(asm.Mul, v, v, signs)
		}
	})
	return turned
}

// scaleLine sets l = x·l, where x is the named argument or its conjugate.
func (b builder) scaleLine(l line, name string, conjugate bool) {
	b.Scope(func() {
		x := b.factor(b.numberArg(name), false)
		if conjugate && b.isComplex() {
			b.SwapPairs(x.im, x.im)
		}
		for _, v := range l {
			b.mul(x, v)
		}
	})
}
