package dataset

import (
	"context"
	"errors"
	"fmt"

	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/blas/sparse/libsvm"
)

// Load reads a LIBSVM file that has rows and features. If ctx ends first, it abandons the read, even one that is
// waiting on a pipe.
func Load(ctx context.Context, path string, zeroBased bool) (*sparse.CSR[float64], []float64, error) {
	var options []libsvm.Option
	if zeroBased {
		options = append(options, libsvm.ZeroBased())
	}
	var data *libsvm.Dataset[float64]
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		data, err = libsvm.ReadFile[float64](path, options...)
	}()
	select {
	case <-ctx.Done():
		return nil, nil, ctx.Err()
	case <-done:
	}
	if errors.Is(err, libsvm.ErrZeroIndex) {
		return nil, nil, fmt.Errorf("%w; here, that is the flag -zero-based", err)
	}
	if err != nil {
		return nil, nil, err
	}
	switch rows, cols := data.X.Dims(); {
	case rows == 0:
		return nil, nil, fmt.Errorf("%s: the file has no rows", path)
	case cols == 0:
		return nil, nil, fmt.Errorf("%s: the file has labels but no index:value features", path)
	}
	return data.X, data.Labels, nil
}
