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
// With -memory, the rows that do not fit go to disk, and the result is the same.
// Built with -tags mpi, it spreads the rows over the ranks that mpirun starts, and only rank 0 reports.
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
	"github.com/ballast/ballast/examples/internal/cli"
	"github.com/ballast/ballast/examples/internal/dataset"
)

var command = cli.Command{Name: "ridge", Fits: "ridge regression", Steps: "conjugate gradient steps", MostSteps: 1000, Fit: train}

func main() { command.Main() }

func train(ctx context.Context, c cli.Config, stdout io.Writer, progress *log.Logger) (err error) {
	x, y, err := chooseProblem(ctx, c)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, x.Close()) }()
	c.Describe(progress, x, "")

	ySquared := []float64{blas.Dot(y, y)}
	if err := c.Machine.World.Sum(ctx, ySquared); err != nil {
		return err
	}
	b, err := solve(ctx, x.Operator, y, ySquared[0], c.Lambda, c.Iterations, progress)
	if err != nil {
		return err
	}
	squares, err := squaredError(ctx, x.Operator, y, b)
	if err != nil {
		return err
	}
	penalty := math.Sqrt(c.Lambda) * blas.Nrm2(b)
	_, err = fmt.Fprintf(stdout, "rmse: %.6g\nobjective: %#.12g\n", math.Sqrt(squares/float64(x.AllRows)), (squares+penalty*penalty)/2)
	return err
}

// needs counts 10 bytes a row for y, which may have spare capacity, and 8 for a vector of ones. The solver has six
// vectors with an element for each column.
var needs = dataset.Needs{Width: 1, BytesPerRow: 10 + 8, BytesPerColumn: 6 * 8}

// chooseProblem reads or generates what the command line asks for.
func chooseProblem(ctx context.Context, c cli.Config) (dataset.Matrix, []float64, error) {
	if c.Path == "" {
		return dataset.Generate[float64](ctx, c.Machine, c.Recipe, needs)
	}
	x, y, err := dataset.Load(ctx, c.Machine, c.Path, c.ZeroBased)
	if err != nil {
		return dataset.Matrix{}, nil, err
	}
	if err := c.Machine.Replan(ctx, x, needs); err != nil {
		return dataset.Matrix{}, nil, errors.Join(fmt.Errorf("%s: %w", c.Path, err), x.Close())
	}
	return x, y, nil
}
