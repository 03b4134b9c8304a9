package main

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
)

// recipe is the size of a generated problem. perRow is the mean number of entries in a row.
type recipe struct{ rows, cols, perRow, classes int }

// generate returns a problem whose values are standard normal and whose labels are drawn from a hidden softmax model.
func generate(ctx context.Context, r recipe) (problem, error) {
	if err := checkMemory(r.rows, r.cols, r.classes, float64(r.rows)*float64(r.perRow)); err != nil {
		return problem{}, err
	}
	g := newGenerator(r)
	rowPtr := make([]int64, r.rows+1)
	for i := range r.rows {
		rowPtr[i+1] = rowPtr[i] + int64(g.startRow(i))
	}
	colIdx, values := make([]int32, rowPtr[r.rows]), make([]float64, rowPtr[r.rows])
	labels := make([]int32, r.rows)
	for i := range r.rows {
		if err := ctx.Err(); err != nil {
			return problem{}, err
		}
		g.startRow(i)
		labels[i] = g.fillRow(colIdx[rowPtr[i]:rowPtr[i+1]], values[rowPtr[i]:rowPtr[i+1]])
	}
	x, err := sparse.NewCSR(r.rows, r.cols, rowPtr, colIdx, values)
	return problem{x: x, labels: labels, classes: r.classes}, err
}

// generator seeds each row from its number alone, so rows can be made in any order and on any machine.
type generator struct {
	recipe
	source *rand.PCG
	random *rand.Rand
	hidden blas.Matrix[float64] // cols×classes: the weights behind the labels
	scores []float64
}

const weightSeed, rowSeed = 1, 2

func newGenerator(r recipe) *generator {
	source := rand.NewPCG(weightSeed, 0)
	g := &generator{
		recipe: r,
		source: source,
		random: rand.New(source),
		hidden: blas.NewMatrix[float64](r.cols, r.classes),
		scores: make([]float64, r.classes),
	}
	// Scores have a standard deviation near 2 at any row length: classes overlap, but can be learned.
	scale := 2 / math.Sqrt(float64(r.perRow))
	for i := range g.hidden.Data {
		g.hidden.Data[i] = scale * g.random.NormFloat64()
	}
	return g
}

// startRow seeds row i and returns its length, uniform on the widest range around perRow within [1, cols].
func (g *generator) startRow(i int) (length int) {
	g.source.Seed(rowSeed, uint64(i))
	spread := min(g.perRow-1, g.cols-g.perRow)
	return g.perRow - spread + g.random.IntN(2*spread+1)
}

// fillRow draws the entries of the row just started, and returns its class.
func (g *generator) fillRow(colIdx []int32, values []float64) int32 {
	// Adding k to the kth smallest draw makes the columns distinct.
	for k := range colIdx {
		colIdx[k] = g.random.Int32N(int32(g.cols - len(colIdx) + 1))
	}
	slices.Sort(colIdx)
	// The largest of the scores plus Gumbel noise is a draw from their softmax.
	for class := range g.scores {
		g.scores[class] = -math.Log(g.random.ExpFloat64())
	}
	for k := range colIdx {
		colIdx[k] += int32(k)
		values[k] = g.random.NormFloat64()
		for class, weight := range g.hidden.Row(int(colIdx[k])) {
			g.scores[class] += values[k] * weight
		}
	}
	return int32(argmax(g.scores))
}
