package dataset

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/ballast/ballast/backend"
	"github.com/ballast/ballast/blas/sparse/libsvm"
	"github.com/ballast/ballast/mmchain"
	"github.com/ballast/ballast/mmchain/mpi"
)

const (
	labelBytes = 8
	// The labels are held twice as they are joined into one list, which may have spare capacity.
	labelBytesWhileReading = 18
	parserBytesPerThread   = 12 << 20
	numPyBytes             = 6 << 20
	// A line takes up to eight times its length as it is read and parsed. So this bound keeps it to the sixteenth of the
	// memory that operatorLimit leaves for it.
	memoryPerLineByte, mostLineBytes = 128, 256 << 20
)

// File names the data: a LIBSVM file, or a NumPy or Matrix Market one with any labels in a second.
type File struct {
	Name, Labels string
	ZeroBased    bool
}

// Load puts this rank's part of a file into an operator, and returns it with the labels. The file must have rows and features.
//
// If ctx ends first, a process that runs alone abandons the read, even one that is waiting on a pipe.
func Load(ctx context.Context, m Machine, file File) (Matrix, []float64, error) {
	if m.World.Size() > 1 {
		return load(ctx, m, file)
	}
	type result struct {
		x      Matrix
		labels []float64
		err    error
	}
	done := make(chan result)
	go func() {
		x, labels, err := load(ctx, m, file)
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
		return Matrix{}, nil, ctx.Err()
	case r := <-done:
		return r.x, r.labels, r.err
	}
}

func load(ctx context.Context, m Machine, file File) (Matrix, []float64, error) {
	m.parserBytes = parserBytesPerThread * int64(backend.Current().Threads)
	if isBinary := numPyName.MatchString; isBinary(file.Name) && (file.Labels == "" || isBinary(file.Labels)) {
		m.parserBytes = numPyBytes
	}
	read, path := m.loadMatrix, file.Name
	if HasLabels(path) {
		read = m.loadLIBSVM
	}
	op, labels, err := read(ctx, file)
	if err != nil {
		return Matrix{}, nil, err
	}
	x, err := m.count(ctx, op)
	switch _, cols := op.Dims(); {
	case err != nil:
		return Matrix{}, nil, err
	case x.AllRows == 0:
		return Matrix{}, nil, errors.Join(fmt.Errorf("%s: the file has no rows", path), x.Close())
	case cols == 0 && !HasLabels(path):
		return Matrix{}, nil, errors.Join(fmt.Errorf("%s: the matrix has no columns", path), x.Close())
	case cols == 0:
		return Matrix{}, nil, errors.Join(fmt.Errorf("%s: the file has labels but no index:value features", path), x.Close())
	}
	if m.parserBytes = 0; m.Memory > 0 {
		debug.FreeOSMemory() // release the parser's buffers before the operator's blocks take their place
	}
	const spareLabelBytes = 2
	if err := x.Replan(ctx, m.sizing(labelBytes+spareLabelBytes)...); err != nil {
		return Matrix{}, nil, errors.Join(fmt.Errorf("%s: %w", path, m.Explain(err)), x.Close())
	}
	return x, labels, nil
}

func (m Machine) loadLIBSVM(ctx context.Context, file File) (*mmchain.Operator[float64], []float64, error) {
	var format []libsvm.Option
	if file.ZeroBased {
		format = append(format, libsvm.ZeroBased())
	}
	if m.Memory > 0 {
		format = append(format, libsvm.MaxLineBytes(int(min(max(m.Memory/memoryPerLineByte, 1), mostLineBytes))))
	}
	op, labels, err := mpi.Load[float64](ctx, m.World, file.Name, format, m.options(labelBytesWhileReading)...)
	switch {
	case errors.Is(err, libsvm.ErrZeroIndex):
		return nil, nil, fmt.Errorf("%w; here, that is the flag -zero-based", err)
	case errors.Is(err, bufio.ErrTooLong) && m.Memory > 0 && m.Memory/memoryPerLineByte < mostLineBytes:
		return nil, nil, fmt.Errorf("%w; here, a line may have 1/%d of -memory", err, memoryPerLineByte)
	}
	return op, labels, m.Explain(err)
}
