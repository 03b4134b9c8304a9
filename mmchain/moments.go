package mmchain

import (
	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/scratch"
)

// sumMoments is a wave's work for [inside.Operator.Moments], on the blocks of one partition.
func (p *pass[T]) sumMoments(blocks blockReader[T], from, to int, sums []float64) {
	if p.centres != nil {
		p.sumDeviations(blocks, from, to, sums)
		return
	}
	firstRows, n := p.op.layout.blocks, p.op.cols
	buffer := scratch.Get[float64](p.op.layout.maxBlockRows)
	defer scratch.Put(buffer)
	var at visit
	for at.Block = from; at.Block < to && p.mayGoOn(); at.Block++ {
		at.rows, at.Of = rowRange{firstRows[at.Block], firstRows[at.Block+1]}, 2
		w := buffer[:at.height()]
		for i := range w {
			if w[i] = 1; p.perRow.Data != nil {
				w[i] = float64(p.perRow.Data[at.rows.from+i])
			}
		}
		p.note(blocks.addMoments(p.k, at, w, sums[:n], sums[n:]))
		p.report(blocks, at.height())
	}
}

// addDenseMoments: first += xᵀ·w and second += (x∘x)ᵀ·w, in float64.
func addDenseMoments[T blas.Float](x blas.Matrix[T], w, first, second []float64) {
	first, second = first[:x.Cols], second[:x.Cols]
	for i := 0; i < x.Rows; i += 2 {
		// Two rows at a time halve the stores. A last one by itself is paired with itself, at half its weight.
		upper, lower, upperWeight, lowerWeight := x.Row(i)[:len(first)], x.Row(i), float64(w[i]/2), float64(w[i]/2)
		if i+1 < x.Rows {
			lower, upperWeight, lowerWeight = x.Row(i+1), w[i], w[i+1]
		}
		lower = lower[:len(first)]
		for j := range first {
			a, b := float64(upper[j]), float64(lower[j])
			weightedA, weightedB := float64(upperWeight*a), float64(lowerWeight*b)
			first[j] += weightedA + weightedB
			second[j] += float64(weightedA*a) + float64(weightedB*b)
		}
	}
}

func columnFactors(sum, w []float64) kernel.Factors[float64] { return factors(column(sum), column(w)) }

// deviations are one partition's sums for [inside.Operator.Deviations].
type deviations[T blas.Float] struct {
	centres, sums []float64
	entries       []kernel.Entry // one row
}

func (p *pass[T]) sumDeviations(blocks blockReader[T], from, to int, sums []float64) {
	borrowed, firstRows := scratch.Get[float64](2*p.op.cols), p.op.layout.blocks
	defer scratch.Put(borrowed)
	d := &deviations[T]{p.centres, sums, memory.As[kernel.Entry](memory.BytesOf(borrowed))}
	var at visit
	for at.Block = from; at.Block < to && p.mayGoOn(); at.Block++ {
		at.rows = rowRange{firstRows[at.Block], firstRows[at.Block+1]}
		p.note(blocks.addDeviations(d, at))
		p.report(blocks, at.height())
	}
}

func (d *deviations[T]) add(column int, value float64) {
	n, deviation := len(d.centres), value-d.centres[column]
	d.sums[column] += deviation
	d.sums[n+column] += float64(deviation * deviation)
	d.sums[2*n+column]++
}

func (d *deviations[T]) addSparseRow(_ int, row []kernel.Entry) {
	for _, e := range row {
		d.add(int(e.Column), e.Value)
	}
}

func (d *deviations[T]) addFull(x blas.Matrix[T]) {
	for i := range x.Rows {
		for j, value := range x.Row(i) {
			d.add(j, float64(value))
		}
	}
}
