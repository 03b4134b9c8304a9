// Logreg fits L2-regularised logistic regression, binary or multinomial.
//
// Usage:
//
//	logreg [flags] [FILE]
//
// FILE is in LIBSVM format, with indices from 1, and may be compressed. Or it is a .npy, .npz or .mtx matrix, whose labels are in
// the file of -labels. Without it, logreg generates a seeded problem. It minimises
//
//	Σᵢ log-loss(xᵢ·W + b, yᵢ) + (λ/2)‖W‖²
//
// where b is zero without -intercept. W has one column for two classes, and otherwise one for each class.
// -save and -load keep the model in a file, and -test scores it on other data.
//
// With -memory, the rows that do not fit go to disk, and the result is the same.
// Built with -tags mpi, it spreads the rows over the ranks that mpirun starts, and only rank 0 reports.
//
// Progress goes to standard error. Standard output gets the number of rows classified correctly, then the objective.
package main

import (
	"context"
	"fmt"

	"github.com/ballast/ballast/examples/command"
	"github.com/ballast/ballast/mmchain/glm"
)

var program = command.Program{
	Name: "logreg", Does: "Fits L2-regularised logistic regression to", Classifies: true,
	New: command.Fitting{Fit: fit, Describe: describe, Classifies: true, MostSteps: 100}.With,
}

func main() { program.Main() }

func fit(ctx context.Context, data command.Data, options glm.Options[float64]) (*glm.Model[float64], glm.Report, error) {
	return glm.Fit(ctx, data.X, data.Y, glm.Logistic, options) // which is multinomial for more than two classes
}

func describe(s glm.Score) string { return fmt.Sprintf("correct: %d of %d", s.Correct, s.Rows) }
