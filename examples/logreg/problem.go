package main

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/examples/internal/cli"
	"github.com/ballast/ballast/examples/internal/dataset"
)

// problem is a training set. Row i of x belongs to class labels[i], counted from 0.
type problem struct {
	x       *sparse.CSR[float64]
	labels  []int32
	classes int
}

// chooseProblem reads or generates what the command line asks for.
func chooseProblem(ctx context.Context, c cli.Config) (problem, error) {
	if c.Path == "" {
		x, labels, err := dataset.Generate[int32](ctx, c.Recipe)
		return problem{x, labels, c.Recipe.Classes}, err
	}
	x, labels, err := dataset.Load(ctx, c.Path, c.ZeroBased)
	if err != nil {
		return problem{}, err
	}
	p, err := newProblem(x, labels)
	if err != nil {
		return problem{}, fmt.Errorf("%s: %w", c.Path, err)
	}
	return p, nil
}

// newProblem numbers the distinct labels in increasing order, and checks that there is something to fit.
func newProblem(x *sparse.CSR[float64], labels []float64) (problem, error) {
	rows, cols := x.Dims()
	distinct := slices.Clone(labels)
	slices.Sort(distinct)
	distinct = slices.Compact(distinct)
	fraction := slices.IndexFunc(distinct, func(label float64) bool { return label != math.Trunc(label) })
	switch {
	case len(distinct) == 1:
		return problem{}, fmt.Errorf("every row has label %v, but a classifier needs at least two classes", distinct[0])
	case len(distinct) > 2 && fraction >= 0:
		return problem{}, fmt.Errorf("the labels look like a regression target, not classes: "+
			"there are %d different ones, and %v is not an integer", len(distinct), distinct[fraction])
	}
	if err := dataset.CheckMemory(rows, cols, len(distinct), float64(x.NNZ())); err != nil {
		return problem{}, err
	}

	p := problem{x: x, labels: make([]int32, rows), classes: len(distinct)}
	for i, label := range labels {
		class, _ := slices.BinarySearch(distinct, label)
		p.labels[i] = int32(class)
	}
	return p, nil
}
