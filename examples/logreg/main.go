// Logreg fits L2-regularised logistic regression, binary or multinomial, by Newton-CG.
//
// Usage:
//
//	logreg [flags] [FILE]
//
// FILE is in LIBSVM format, with indices from 1. Without it, logreg generates a seeded problem.
// It minimises
//
//	Σᵢ log-loss(xᵢ·W, yᵢ) + (λ/2)‖W‖²
//
// with no intercept. W has one column for two classes, and otherwise one for each class.
// Each evaluation with its gradient, and each Hessian-vector product, is one mmchain pass over X.
//
// Progress goes to standard error. Standard output gets the number of training rows classified
// correctly, then the objective.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"

	"github.com/ballast/ballast/backend"
	"github.com/ballast/ballast/mmchain"
)

const (
	exitFailure     = 1
	exitUsage       = 2
	exitInterrupted = 130
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the process at once
	os.Exit(run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

// run is the whole command. It returns the exit status.
func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	logger := log.New(stderr, "", 0)
	c, err := parseFlags(args)
	if errors.Is(err, flag.ErrHelp) {
		logger.Print(usage())
		return 0
	}
	if err != nil {
		logger.Printf("logreg: %v\nRun with -h for the flags.", err)
		return exitUsage
	}
	switch err := train(ctx, c, stdout, logger); {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		logger.Print("logreg: interrupted")
		return exitInterrupted
	default:
		logger.Printf("logreg: %v", err)
		return exitFailure
	}
}

func train(ctx context.Context, c config, stdout io.Writer, progress *log.Logger) (err error) {
	progress.Printf("backend: %v", backend.Current())
	var p problem
	if c.path != "" {
		p, err = load(ctx, c.path, c.zeroBased)
	} else {
		p, err = generate(ctx, c.recipe)
	}
	if err != nil {
		return err
	}
	rows, cols := p.x.Dims()
	progress.Printf("shape: %d rows × %d columns, %d entries, %d classes", rows, cols, p.x.NNZ(), p.classes)

	x, err := mmchain.FromCSR(ctx, p.x)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, x.Close()) }()

	m := newModel(x, p.labels, p.classes)
	weights, objective, err := minimise(ctx, m, c.lambda, c.iterations, progress)
	if err != nil {
		return err
	}
	correct, err := m.countCorrect(ctx, weights)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(stdout, "correct: %d of %d\nobjective: %#.12g\n", correct, rows, objective)
	return err
}
