package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"

	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/blas/sparse/libsvm"
)

// load reads a problem from a LIBSVM file.
func load(ctx context.Context, path string, zeroBased bool) (problem, error) {
	file, err := os.Open(path)
	if err != nil {
		return problem{}, err
	}
	closeFile := func() { _ = file.Close() }
	defer closeFile()
	stop := context.AfterFunc(ctx, closeFile) // closing fails the read, even one that waits on a pipe
	defer stop()

	var options []libsvm.Option
	if zeroBased {
		options = append(options, libsvm.ZeroBased())
	}
	x, labels, err := libsvm.Read[float64](file, options...)
	if errors.Is(err, libsvm.ErrZeroIndex) {
		return problem{}, fmt.Errorf("%s: %w; in logreg, that is the flag -zero-based", path, err)
	}
	if err != nil {
		return problem{}, fmt.Errorf("%s: %w", path, err)
	}
	p, err := newProblem(x, labels)
	if err != nil {
		return problem{}, fmt.Errorf("%s: %w", path, err)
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
	case rows == 0:
		return problem{}, errors.New("the file has no rows")
	case cols == 0:
		return problem{}, errors.New("the file has labels but no index:value features")
	case len(distinct) == 1:
		return problem{}, fmt.Errorf("every row has label %v, but a classifier needs at least two classes", distinct[0])
	case len(distinct) > 2 && fraction >= 0:
		return problem{}, fmt.Errorf("the labels look like a regression target, not classes: "+
			"there are %d different ones, and %v is not an integer", len(distinct), distinct[fraction])
	}
	if err := checkMemory(rows, cols, len(distinct), float64(x.NNZ())); err != nil {
		return problem{}, err
	}

	p := problem{x: x, labels: make([]int32, rows), classes: len(distinct)}
	for i, label := range labels {
		class, _ := slices.BinarySearch(distinct, label)
		p.labels[i] = int32(class)
	}
	return p, nil
}
