// Pca finds the leading singular values of a matrix, or with -center its principal components.
//
// Usage:
//
//	pca [-k N] [-center] [-scale] [-components FILE] [-memory SIZE] [flags] [FILE]
//
// FILE is a .npy, .npz or .mtx matrix, or else in LIBSVM format, whose labels are ignored. Without it, pca generates a
// seeded problem. A sparse matrix stays sparse when it is centred or scaled.
//
// With -memory, the rows that do not fit go to disk, and the result is the same.
// Built with -tags mpi, it spreads the rows over the ranks that mpirun starts, and only rank 0 reports.
//
// Progress goes to standard error. Standard output gets the singular values. -components writes a .npy file, or under another name a
// Matrix Market array, with a row for each column of FILE, and a column for each value.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/npy"
	"github.com/ballast/ballast/blas/sparse/mtx"
	"github.com/ballast/ballast/examples/command"
	"github.com/ballast/ballast/mmchain/solve"
)

var program = command.Program{Name: "pca", Does: "Finds the leading singular values of", New: newTask}

func main() { program.Main() }

type task struct {
	k          int
	isKGiven   bool
	options    solve.SVDOptions
	components string
}

func newTask(flags *flag.FlagSet) command.Task {
	t := &task{options: solve.SVDOptions{SkipU: true}}
	flags.IntVar(&t.k, "k", 10, "how many values to find; by default no more than the matrix has")
	flags.BoolVar(&t.options.Center, "center", false, "subtract each column's mean")
	flags.BoolVar(&t.options.Scale, "scale", false, "divide each column by its standard deviation")
	flags.StringVar(&t.components, "components", "", "write the components to this .npy or Matrix Market `FILE`")
	return t
}

func (t *task) Check(given map[string]bool) error {
	if t.isKGiven = given["k"]; t.k < 1 {
		return fmt.Errorf("-k is %d, but must be at least 1", t.k)
	}
	if name := strings.ToLower(filepath.Base(t.components)); strings.Contains(name, ".npz") || strings.Contains(name, ".npy.") {
		return errors.New("-components writes a plain .npy file, or Matrix Market")
	}
	return nil
}

func (t *task) Run(ctx context.Context, job *command.Job) error {
	if err := job.World.Agree(job.CheckOutput("-components", t.components)); err != nil {
		return err
	}
	data, err := job.Data(ctx)
	if err != nil {
		return err
	}
	if _, cols := data.X.Dims(); !t.isKGiven {
		t.k = int(min(int64(t.k), int64(cols), data.Rows))
	}
	t.options.Progress = func(r solve.Report) {
		if r.Steps == 1 {
			job.LogPlan(data.X)
		} else if r.Steps%10 == 0 {
			job.Log.Printf("step %3d  residual %.2e", r.Steps, r.Residual)
		}
	}
	triplets, report, err := solve.SVD(ctx, data.X, t.k, t.options)
	if err == nil && t.components != "" && job.World.Rank() == 0 {
		err = write(t.components, triplets.V)
	}
	if err != nil {
		return err
	}
	job.LogElapsed()
	job.Log.Printf("converged in %d passes, to a residual of %.1e", report.Passes, report.Residual)
	line := "singular values:"
	for _, value := range triplets.Values {
		line += fmt.Sprintf(" %#.12g", value)
	}
	_, err = fmt.Fprintln(job.Stdout, line)
	return err
}

func write(path string, m blas.Matrix[float64]) error {
	if strings.EqualFold(filepath.Ext(path), ".npy") {
		return npy.WriteFile(path, m)
	}
	return mtx.WriteDenseFile(path, m)
}
