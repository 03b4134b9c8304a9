// Package dataset gives the examples something to fit: a LIBSVM file, or a generated problem.
package dataset

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
)

// Recipe is the size of a generated problem. PerRow is the mean number of entries in a row.
// Classes is 1 for a regression.
type Recipe struct{ Rows, Cols, PerRow, Classes int }

// Generate returns a problem whose values are standard normal. Its labels come from hidden weights: a class, counted
// from 0, is drawn from the softmax of the scores, and a regression's target is its score plus standard normal noise.
func Generate[Label int32 | float64](ctx context.Context, r Recipe) (*sparse.CSR[float64], []Label, error) {
	if err := CheckMemory(r.Rows, r.Cols, r.Classes, float64(r.Rows)*float64(r.PerRow)); err != nil {
		return nil, nil, err
	}
	g := newGenerator(r)
	rowPtr := make([]int64, r.Rows+1)
	for i := range r.Rows {
		rowPtr[i+1] = rowPtr[i] + int64(g.startRow(i))
	}
	colIdx, values := make([]int32, rowPtr[r.Rows]), make([]float64, rowPtr[r.Rows])
	labels := make([]Label, r.Rows)
	for i := range r.Rows {
		if err := ctx.Err(); err != nil {
			return nil, nil, err
		}
		g.startRow(i)
		labels[i] = Label(g.fillRow(colIdx[rowPtr[i]:rowPtr[i+1]], values[rowPtr[i]:rowPtr[i+1]]))
	}
	x, err := sparse.NewCSR(r.Rows, r.Cols, rowPtr, colIdx, values)
	return x, labels, err
}

// generator seeds each row from its number alone, so rows can be made in any order and on any machine.
type generator struct {
	Recipe
	source *rand.PCG
	random *rand.Rand
	hidden blas.Matrix[float64] // cols×classes: the weights behind the labels
	scores []float64
}

const weightSeed, rowSeed = 1, 2

func newGenerator(r Recipe) *generator {
	source := rand.NewPCG(weightSeed, 0)
	g := &generator{
		Recipe: r,
		source: source,
		random: rand.New(source),
		hidden: blas.NewMatrix[float64](r.Cols, r.Classes),
		scores: make([]float64, r.Classes),
	}
	// Scores have a standard deviation near 2 at any row length: classes overlap, but can be learned.
	scale := 2 / math.Sqrt(float64(r.PerRow))
	for i := range g.hidden.Data {
		g.hidden.Data[i] = scale * g.random.NormFloat64()
	}
	return g
}

// startRow seeds row i and returns its length, uniform on the widest range around PerRow within [1, Cols].
func (g *generator) startRow(i int) (length int) {
	g.source.Seed(rowSeed, uint64(i))
	spread := min(g.PerRow-1, g.Cols-g.PerRow)
	return g.PerRow - spread + g.random.IntN(2*spread+1)
}

// fillRow draws the entries of the row just started, and returns its label.
func (g *generator) fillRow(colIdx []int32, values []float64) float64 {
	// Adding k to the kth smallest draw makes the columns distinct.
	for k := range colIdx {
		colIdx[k] = g.random.Int32N(int32(g.Cols - len(colIdx) + 1))
	}
	slices.Sort(colIdx)
	// The largest of the scores plus Gumbel noise is a draw from their softmax.
	for class := range g.scores {
		g.scores[class] = -math.Log(g.random.ExpFloat64())
	}
	if g.Classes == 1 {
		g.scores[0] = g.random.NormFloat64()
	}
	for k := range colIdx {
		colIdx[k] += int32(k)
		values[k] = g.random.NormFloat64()
		for class, weight := range g.hidden.Row(int(colIdx[k])) {
			g.scores[class] += values[k] * weight
		}
	}
	if g.Classes == 1 {
		return g.scores[0]
	}
	return float64(slices.Index(g.scores, slices.Max(g.scores)))
}
