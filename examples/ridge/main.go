// Ridge fits ridge regression.
//
// Usage:
//
//	ridge [flags] [FILE]
//
// FILE is in LIBSVM format, with indices from 1, and may be compressed. Or it is a .npy, .npz or .mtx matrix, whose labels are in
// the file of -labels. The labels are the targets y. Without it, ridge generates a seeded problem. It minimises
//
//	½‖X·w + b − y‖² + (λ/2)‖w‖²
//
// where b is zero without -intercept. For few columns that takes one Gram matrix. Otherwise it takes conjugate gradients, with a
// pass over X for each of -iterations. -save and -load keep the model in a file, and -test scores it on other data.
//
// With -memory, the rows that do not fit go to disk, and the result is the same.
// Built with -tags mpi, it spreads the rows over the ranks that mpirun starts, and only rank 0 reports.
//
// Progress goes to standard error. Standard output gets the root mean square error, then the objective.
package main

import (
	"context"
	"fmt"
	"math"

	"github.com/ballast/ballast/examples/command"
	"github.com/ballast/ballast/mmchain/glm"
)

var program = command.Program{
	Name: "ridge", Does: "Fits ridge regression to",
	New: command.Fitting{Fit: fit, Describe: describe, MostSteps: 1000}.With,
}

func main() { program.Main() }

func fit(ctx context.Context, data command.Data, options glm.Options[float64]) (*glm.Model[float64], glm.Report, error) {
	options.MaxProducts = options.MaxSteps // one Newton step is enough, so it is the products that need a cap
	return glm.Fit(ctx, data.X, data.Y, glm.Gaussian, options)
}

func describe(s glm.Score) string {
	return fmt.Sprintf("rmse: %.6g", math.Sqrt(2*s.Loss/float64(s.Rows)))
}
