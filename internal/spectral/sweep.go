package spectral

import (
	"gonum.org/v1/gonum/blas"

	"github.com/ballast/ballast/internal/dense"
	"github.com/ballast/ballast/internal/factor"
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/scratch"
	"github.com/ballast/ballast/internal/span"
	"github.com/ballast/ballast/internal/tuning"
)

// chain is some bulges, three rows apart, on one leg of their way down a block. Each takes up to so many steps, in turn.
// Only the window around them is updated meanwhile. The rest of H, and Z, then get all the reflectors, a strip at a time in cache.
type chain[T scalar.Number] struct {
	schur[T]
	block
	bulges, steps int
	lead          int // the row of the first bulge's first step
	reflectors    []T

	window             span.Span
	top, end           int
	rightward, onwards int // the pieces to the window's right, and those with Z's too. The rest are above it.
}

// sweep does a step of QR iteration for each pair of shifts.
func (s *schur[T]) sweep(b block, shifts []complex128) {
	c := chain[T]{schur: *s, block: b, steps: b.order()}
	c.top, c.end = s.reach(b)
	if len(shifts) > 2 {
		c.steps = tuning.ChainSteps
	}
	c.reflectors = scratch.Get[T](min(len(shifts)/2, tuning.ChainBulges) * c.steps * kernel.ReflectorLength)
	for chains := (len(shifts)/2 + tuning.ChainBulges - 1) / tuning.ChainBulges; chains > 0; chains-- {
		c.bulges = len(shifts) / 2 / chains
		for c.lead = b.first; c.lead-3*(c.bulges-1) < b.last; c.lead += c.steps {
			c.window = span.Of(c.lead-3*(c.bulges-1), c.lead+c.steps+2).Within(span.Of(b.first, b.last+1))
			for bulge := range c.bulges {
				c.chase(bulge, shifts[2*bulge], shifts[2*bulge+1])
			}
			if c.zh.Data != nil || c.window.Len() < c.end-c.top {
				c.updateOutside()
			}
		}
		shifts = shifts[2*c.bulges:]
	}
	scratch.Put(c.reflectors)
}

// leg returns the rows of a bulge's steps, and their reflectors.
func (c *chain[T]) leg(bulge int) (rows span.Span, reflectors []T) {
	rows = span.Of(c.lead-3*bulge, c.lead-3*bulge+c.steps).Within(span.Of(c.first, c.last))
	return rows, c.reflectors[bulge*c.steps*kernel.ReflectorLength:][:max(rows.Len(), 0)*kernel.ReflectorLength]
}

// chase moves one bulge. The step at row i clears the two elements that are too low in column i−1.
func (c *chain[T]) chase(bulge int, firstShift, secondShift complex128) {
	rows, reflectors := c.leg(bulge)
	if rows.IsEmpty() {
		return
	}
	k, h, stride, end := c.k, c.h.Data, c.h.Stride, min(rows.To+2, c.window.To)
	var beta T
	for i, r := rows.From, reflectors; i < rows.To; i, r = i+1, r[kernel.ReflectorLength:] {
		if at := i*stride + i - 1; i == c.first {
			c.startBulge(r, firstShift, secondShift)
		} else { // at the last step, the third element is a zero below the block
			if scalar.IsComplex[T]() || i == rows.From {
				beta = newReflector(r, h[at], h[at+stride], h[at+2*stride])
			}
			h[at], h[at+stride], h[at+2*stride] = beta, 0, 0
		}
		if !scalar.IsComplex[T]() && i+1 < rows.To {
			beta = nextReflector(r, h[i*stride+i:], stride)
		}
		k.ReflectRows(r[:kernel.ReflectorLength], end-i, h[i*stride+i:], stride)
		k.ReflectColumns(r[:kernel.ReflectorLength], min(i+3, c.last)+1-rows.From, h[rows.From*stride+i:], stride)
	}
	if end < c.window.To {
		k.ReflectRows(reflectors, c.window.To-end, h[rows.From*stride+end:], stride)
	}
	if c.window.From < rows.From {
		k.ReflectColumns(reflectors, rows.From-c.window.From, h[c.window.From*stride+rows.From:], stride)
	}
}

// startBulge makes the reflector for the first column of (H − first·I)·(H − second·I), which it scales to stay in range.
func (c *chain[T]) startBulge(r []T, first, second complex128) {
	h := c.h.From(c.first, c.first)
	a, b, below, d := scalar.Wide(h.At(0, 0)), scalar.Wide(h.At(0, 1)), scalar.Wide(h.At(1, 0)), scalar.Wide(h.At(1, 1))
	unit := complex(1/max(scalar.Abs1(a-second)+scalar.Abs1(below), scalar.LeastNormal[float64]()), 0)
	below = scalar.Scale(unit, below)
	top := scalar.Mul(a-first, scalar.Scale(unit, a-second)) + scalar.Mul(b, below)
	newReflector(r, fromWide[T](top), fromWide[T](scalar.Mul(below, (a-first)+(d-second))), fromWide[T](scalar.Mul(below, scalar.Wide(h.At(2, 1)))))
}

func stripWidth[T scalar.Number]() int { return tuning.ChainStripBytes / scalar.Size[T]() }

func (c *chain[T]) updateOutside() {
	width, ofZ := stripWidth[T](), 0
	if c.zh.Data != nil {
		ofZ = c.n
	}
	strips := func(n int) int { return (n + width - 1) / width }
	if c.rightward = 0; c.window.To < c.end { // these start on the grid of lines
		c.rightward = strips(c.end) - c.window.To/width
	}
	c.onwards = c.rightward + strips(ofZ)
	elements := float64(c.bulges*c.steps) * float64(ofZ+c.end-c.top-c.window.Len())
	pool.Run(c, c.onwards+strips(c.window.From-c.top), dense.Plan(c.k, float64(elements*dense.ProductNanos[T](1, 1, 6))))
}

func (c *chain[T]) Do(piece int) {
	width := stripWidth[T]()
	strip := func(i int) span.Span { return span.Of(i*width, (i+1)*width) }
	switch {
	case piece < c.rightward:
		cols := strip(c.window.To/width + piece).Within(span.Of(c.window.To, c.end))
		c.reflectRows(cols.Len(), c.h.From(c.window.From, cols.From))
	case piece < c.onwards:
		cols := strip(piece - c.rightward).Within(span.Of(0, c.n))
		c.reflectRows(cols.Len(), c.zh.From(c.window.From, cols.From))
	default:
		first := c.top + (piece-c.onwards)*width
		c.reflectColumns(min(width, c.window.From-first), c.h.From(first, c.window.From))
	}
}

// reflectRows applies the whole chain to n columns of the window's rows.
func (c *chain[T]) reflectRows(n int, a factor.Block[T]) {
	for bulge := range c.bulges {
		if rows, reflectors := c.leg(bulge); !rows.IsEmpty() {
			c.k.ReflectRows(reflectors, n, a.From(rows.From-c.window.From, 0).Data, a.Stride)
		}
	}
}

// reflectColumns applies it to m rows of the window's columns. It does that on a transposed copy, where vectors can be used.
func (c *chain[T]) reflectColumns(m int, a factor.Block[T]) {
	n := c.window.Len()
	copied := factor.Borrow[T](n+1, m)
	factor.Copy(c.k, blas.ConjTrans, n, m, a, copied)
	clear(copied.Row(n, m))
	c.reflectRows(m, copied)
	factor.Copy(c.k, blas.ConjTrans, m, n, copied, a)
	copied.Release()
}
