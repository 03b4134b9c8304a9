package dataset

import (
	"context"
	"errors"
	"fmt"

	"github.com/ballast/ballast/backend"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/blas/sparse/libsvm"
	"github.com/ballast/ballast/mmchain"
)

const (
	// A growing list of labels is held twice as it is copied, and a classifier then sorts a copy and numbers them.
	labelBytesWhileReading = 24
	parserBytesPerThread   = 12 << 20
)

// Load streams a LIBSVM file that has rows and features into an operator, which must then be given its [Needs] by
// [Machine.Replan]. If ctx ends first, it abandons the read, even one that is waiting on a pipe.
func Load(ctx context.Context, m Machine, path string, zeroBased bool) (*mmchain.Operator[float64], []float64, error) {
	type result struct {
		x      *mmchain.Operator[float64]
		labels []float64
		err    error
	}
	done := make(chan result)
	go func() {
		x, labels, err := load(ctx, m, path, zeroBased)
		select {
		case done <- result{x, labels, err}:
		case <-ctx.Done():
			if err == nil {
				_ = x.Close() // no one is left to tell
			}
		}
	}()
	select {
	case <-ctx.Done():
		return nil, nil, ctx.Err()
	case r := <-done:
		return r.x, r.labels, r.err
	}
}

func load(ctx context.Context, m Machine, path string, zeroBased bool) (_ *mmchain.Operator[float64], labels []float64, _ error) {
	var options []libsvm.Option
	if zeroBased {
		options = append(options, libsvm.ZeroBased())
	}
	var readErr error
	rows := func(yield func(sparse.Vector[float64], error) bool) {
		for row, err := range libsvm.FileRows[float64](path, options...) {
			if labels, readErr = append(labels, row.Label), err; !yield(row.Features, err) {
				return
			}
		}
	}
	m.parserBytes = parserBytesPerThread * int64(backend.Current().Threads)
	x, err := mmchain.FromRows(ctx, rows, m.options(Needs{Width: 1, BytesPerRow: labelBytesWhileReading})...)
	switch {
	case errors.Is(readErr, libsvm.ErrZeroIndex):
		return nil, nil, fmt.Errorf("%w; here, that is the flag -zero-based", readErr)
	case readErr != nil:
		return nil, nil, readErr
	case err != nil:
		return nil, nil, fmt.Errorf("%s: %w", path, m.explain(err))
	}
	switch rows, cols := x.Dims(); {
	case rows == 0:
		return nil, nil, errors.Join(fmt.Errorf("%s: the file has no rows", path), x.Close())
	case cols == 0:
		return nil, nil, errors.Join(fmt.Errorf("%s: the file has labels but no index:value features", path), x.Close())
	}
	return x, labels, nil
}
