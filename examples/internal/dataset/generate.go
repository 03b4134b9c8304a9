// Package dataset gives the examples something to fit: a file, or a generated problem.
package dataset

import (
	"context"
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/mmchain"
	"github.com/ballast/ballast/mmchain/mpi"
	"github.com/ballast/ballast/mmchain/plan"
)

// Recipe is the size of a generated problem. PerRow is the mean number of entries in a row.
// Classes is 1 for a regression.
type Recipe struct{ Rows, Cols, PerRow, Classes int }

// Generate returns this rank's share of a recipe's [Rows], and their labels.
func Generate(ctx context.Context, m Machine, r Recipe) (Matrix, []float64, error) {
	first, end := m.World.Share(r.Rows)
	entries := min(float64(end-first)*float64(r.PerRow), 1<<62)
	shape := plan.Shape{Rows: int64(end - first), Cols: int64(r.Cols), NonZeros: int64(entries), LongestRow: 2 * int64(r.PerRow)}
	if err := m.check(shape, r.Classes); err != nil {
		return Matrix{}, nil, fmt.Errorf("%d rows × %d columns: %w", end-first, r.Cols, err)
	}
	// FromRows cannot know how many rows are to come.
	report := m.Progress
	if report != nil {
		m.Progress = func(s mmchain.Status) { s.Total = end - first; report(s) }
	}
	labels := make([]float64, end-first)
	rows := Rows(r, first, end, func(i int, label float64) { labels[i-first] = label })
	op, err := mmchain.FromRows(ctx, rows, append(m.options(labelBytes), mmchain.Columns(r.Cols), mpi.Across(m.World))...)
	if err != nil {
		return Matrix{}, nil, m.Explain(err)
	}
	x, err := m.count(ctx, op)
	return x, labels, err
}

// Rows yields the rows from first up to end of a problem whose values are nearly standard normal, and passes on their labels.
// Labels come from hidden weights: a class, counted from 0, is drawn from the softmax of the scores, and a regression's
// target is its score plus such noise.
func Rows(r Recipe, first, end int, label func(row int, label float64)) iter.Seq2[sparse.Vector[float64], error] {
	return func(yield func(sparse.Vector[float64], error) bool) {
		g := newGenerator(r)
		var row sparse.Vector[float64]
		for i := first; i < end; i++ {
			length := g.startRow(i)
			row.Indices, row.Values = slices.Grow(row.Indices[:0], length)[:length], slices.Grow(row.Values[:0], length)[:length]
			label(i, g.fillRow(row.Indices, row.Values))
			if !yield(row, nil) {
				return
			}
		}
	}
}

// generator seeds each row from its number alone, so rows can be made in any order, with the same bits on any CPU.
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
		g.hidden.Data[i] = scale * g.bell()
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
		g.scores[class] = g.gumbel()
	}
	if g.Classes == 1 {
		g.scores[0] = g.bell()
	}
	for k := range colIdx {
		colIdx[k] += int32(k)
		values[k] = g.bell()
		for class, weight := range g.hidden.Row(int(colIdx[k])) {
			g.scores[class] += float64(values[k] * weight)
		}
	}
	if g.Classes == 1 {
		return g.scores[0]
	}
	return float64(slices.Index(g.scores, slices.Max(g.scores)))
}

// Package rand's normal and exponential numbers differ between CPUs, so these two stand in for them.

// bell returns the sum of four uniform numbers of 16 bits, moved to a mean of 0 and a variance of 1.
func (g *generator) bell() float64 {
	const mean, deviation = 2 * math.MaxUint16, (1 << 16) / 1.7320508075688772 // √3
	bits := g.source.Uint64()
	return float64(int(bits&0xffff+bits>>16&0xffff+bits>>32&0xffff+bits>>48)-mean) / deviation
}

func (g *generator) gumbel() float64 {
	uniform := float64(g.source.Uint64()>>12<<1|1) / (1 << 53) // neither 0 nor 1
	return -scalar.LogScaled(-scalar.LogScaled(uniform, 0), 0)
}
