package product

import (
	"sync/atomic"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/internal/operand"
	"github.com/ballast/ballast/internal/pool"
)

// intoDense is C = op(A)·B for sparse A and B. Its pieces are runs of C's rows.
type intoDense[T blas.Float] struct {
	a, b       *sparse.CSR[T]
	transposed bool
	c          blas.Matrix[T]
	height     int
	stop       *atomic.Bool // or nil
}

// multiplyIntoDense takes a compact C.
func multiplyIntoDense[T blas.Float](a *sparse.CSR[T], transposed bool, b *sparse.CSR[T], c blas.Matrix[T], stop *atomic.Bool) {
	depth, _ := b.Dims()
	team, pieces := pool.Plan(float64(a.NNZ())*float64(b.NNZ())/float64(max(depth, 1))+float64(len(c.Data))), 256
	if transposed { // each piece reads all of A
		pieces = team.Helpers + 1
	}
	job := intoDense[T]{a, b, transposed, c, c.Rows/pieces + 1, stop}
	pool.Run(&job, (c.Rows+job.height-1)/job.height, team)
}

func (p *intoDense[T]) stopped() bool { return p.stop != nil && p.stop.Load() }

func (p *intoDense[T]) Do(piece int) {
	from, to := piece*p.height, min((piece+1)*p.height, p.c.Rows)
	if !p.transposed {
		for i := from; i < to && !p.stopped(); i++ {
			row, sums := p.a.Row(i), p.c.Row(i)
			clear(sums)
			for e, k := range row.Indices {
				addRow(row.Values[e], p.b.Row(int(k)), sums)
			}
		}
		return
	}
	clear(p.c.Data[from*p.c.Cols : to*p.c.Cols])
	depth, _ := p.b.Dims()
	for k := 0; k < depth && !p.stopped(); k++ {
		column, terms := p.a.Row(k), p.b.Row(k)
		for e, i := range column.Indices {
			if from <= int(i) && int(i) < to {
				addRow(column.Values[e], terms, p.c.Data[int(i)*p.c.Cols:][:p.c.Cols])
			} else if uint(i) >= uint(p.c.Rows) { // no piece would take it
				panic(operand.ErrChanged)
			}
		}
	}
}

func addRow[T blas.Float](factor T, row sparse.Vector[T], sums []T) {
	values := row.Values[:len(row.Indices)]
	for e, j := range row.Indices {
		sums[j] += T(factor * values[e])
	}
}
