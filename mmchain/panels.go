package mmchain

import (
	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/tuning"
)

// panels cuts V's columns, and those of z and of the result, into count groups of the given width. The last may be narrower.
//
// A sparse entry selects a row of V and one of the accumulator. If those are wide, they are stored panel after panel, so
// that the part in use is compact, and stays in cache.
type panels struct {
	rows, cols   int // of V
	width, count int
}

func newPanels(rows, cols, width int) panels {
	if width >= cols {
		return panels{rows, cols, cols, 1}
	}
	return panels{rows, cols, width, (cols + width - 1) / width}
}

// storedPanel returns panel i of a matrix that is stored by panels, and whose rows are padded to stride elements in all.
func storedPanel[E blas.Float](g *panels, data []E, stride, i int) blas.Matrix[E] {
	from := i * g.width
	if stride -= from; i < g.count-1 {
		stride = g.width
	}
	return blas.Matrix[E]{Rows: g.rows, Cols: min(g.width, g.cols-from), Stride: stride, Data: data[g.rows*from:][:g.rows*stride]}
}

// panelIn returns panel i of an ordinary matrix.
func panelIn[T blas.Float](g *panels, m blas.Matrix[T], i int) blas.Matrix[T] {
	if from := i * g.width; g.count > 1 {
		m.Cols, m.Data = min(g.width, g.cols-from), m.Data[from:]
	}
	return m
}

// rowsOf returns some rows of m. Unlike Slice, it trusts them.
func rowsOf[T blas.Float](m blas.Matrix[T], rows rowRange) blas.Matrix[T] {
	if m.Rows = rows.to - rows.from; m.Cols > 0 {
		m.Data = m.Data[rows.from*m.Stride:]
	}
	return m
}

// bands cuts the rows of V into pieces that stay in a core's cache while their panels are copied.
func (g *panels) bands() (height, count int) {
	height = max(1, tuning.PanelElements/2/max(g.cols, 1))
	return height, (g.rows + height - 1) / height
}

// copyRows sets dst = src, which have the same shape.
func copyRows[T blas.Float](k *kernel.Set[T], dst, src blas.Matrix[T]) {
	switch {
	case dst.Stride == src.Cols && src.Stride == src.Cols:
		copy(dst.Data, src.Data[:src.Rows*src.Cols])
	case src.Cols > tuning.PanelElements:
		for i := range src.Rows {
			copy(dst.Row(i), src.Row(i))
		}
	default:
		k.CopyRows(src.Rows, src.Cols, src.Data, src.Stride, dst.Data, dst.Stride)
	}
}

// copying is the job that stores V by panels. Its pieces are bands of rows.
type copying[T blas.Float] struct{ *pass[T] }

func (c *copying[T]) Do(band int) {
	height, _ := c.panels.bands()
	rows := rowRange{band * height, min((band+1)*height, c.v.Rows)}
	for i := range c.panels.count {
		copyRows(c.k, rowsOf(c.panelOfV(i), rows), rowsOf(panelIn(&c.panels, c.v, i), rows))
	}
}

func (p *pass[T]) panelOfV(i int) blas.Matrix[T] {
	if p.copyOfV == nil {
		return panelIn(&p.panels, p.v, i)
	}
	return storedPanel(&p.panels, p.copyOfV, len(p.copyOfV)/p.panels.rows, i)
}
