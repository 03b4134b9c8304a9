// Ridge fits ridge regression by preconditioned conjugate gradients.
//
// Usage:
//
//	ridge [flags] [FILE]
//
// FILE is in LIBSVM format, with indices from 1, and may be compressed. Its labels are the targets y.
// Without it, ridge generates a seeded problem. It minimises
//
//	½‖Xb − y‖² + (λ/2)‖b‖²
//
// with no intercept, by solving (XᵀX + λI)b = Xᵀy. Each step is one mmchain pass over X.
//
// Progress goes to standard error. Standard output gets the root mean square error, then the objective.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"math"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/examples/internal/cli"
	"github.com/ballast/ballast/examples/internal/dataset"
	"github.com/ballast/ballast/mmchain"
)

var command = cli.Command{Name: "ridge", Fits: "ridge regression", Steps: "conjugate gradient steps", MostSteps: 1000, Fit: train}

func main() { command.Main() }

func train(ctx context.Context, c cli.Config, stdout io.Writer, progress *log.Logger) (err error) {
	csr, y, err := chooseProblem(ctx, c)
	if err != nil {
		return err
	}
	rows, cols := csr.Dims()
	progress.Printf("shape: %d rows × %d columns, %d entries", rows, cols, csr.NNZ())

	x, err := mmchain.FromCSR(ctx, csr)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, x.Close()) }()

	b, err := solve(ctx, x, y, c.Lambda, c.Iterations, progress)
	if err != nil {
		return err
	}
	squares, err := squaredError(ctx, x, y, b)
	if err != nil {
		return err
	}
	penalty := math.Sqrt(c.Lambda) * blas.Nrm2(b)
	_, err = fmt.Fprintf(stdout, "rmse: %.6g\nobjective: %#.12g\n", math.Sqrt(squares/float64(rows)), (squares+penalty*penalty)/2)
	return err
}

// chooseProblem reads or generates what the command line asks for.
func chooseProblem(ctx context.Context, c cli.Config) (*sparse.CSR[float64], []float64, error) {
	if c.Path == "" {
		return dataset.Generate[float64](ctx, c.Recipe)
	}
	x, y, err := dataset.Load(ctx, c.Path, c.ZeroBased)
	if err != nil {
		return nil, nil, err
	}
	rows, cols := x.Dims()
	return x, y, dataset.CheckMemory(rows, cols, 1, float64(x.NNZ()))
}
