// Package cli is the command line that the fitting examples share.
package cli

import (
	"context"
	"errors"
	"flag"
	"io"
	"log"
	"os"
	"os/signal"
	"runtime/debug"

	"github.com/ballast/ballast/backend"
	"github.com/ballast/ballast/examples/internal/dataset"
	"github.com/ballast/ballast/mmchain"
)

// The exit statuses.
const (
	ExitFailure     = 1
	ExitUsage       = 2
	ExitInterrupted = 130
)

// Command is a program that fits a model to a LIBSVM file, or to a generated problem.
type Command struct {
	Name, Fits string
	// Steps says what -iterations counts, and MostSteps is its default.
	Steps      string
	MostSteps  int
	Classifies bool
	Fit        func(ctx context.Context, c Config, stdout io.Writer, progress *log.Logger) error
}

// Main runs the command on the process's arguments, and exits.
func (cmd Command) Main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the process at once
	os.Exit(cmd.Run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

// Run returns the exit status.
func (cmd Command) Run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	logger := log.New(stderr, "", 0)
	c, err := cmd.parseFlags(args)
	if errors.Is(err, flag.ErrHelp) {
		logger.Print(cmd.usage())
		return 0
	}
	if err != nil {
		logger.Printf("%s: %v\nRun with -h for the flags.", cmd.Name, err)
		return ExitUsage
	}
	logger.Printf("backend: %v", backend.Current())
	if c.Machine.Memory > 0 {
		defer debug.SetGCPercent(debug.SetGCPercent(dataset.GCPercent))
	}
	progress := &bar{out: stderr}
	c.Machine.Progress = progress.report
	err = cmd.Fit(ctx, c, stdout, logger)
	switch progress.erase(); {
	case err == nil:
		return 0
	case ctx.Err() != nil:
		logger.Printf("%s: interrupted", cmd.Name)
		return ExitInterrupted
	default:
		logger.Printf("%s: %v", cmd.Name, err)
		return ExitFailure
	}
}

// Describe logs X's shape, followed by more, and its plan too if it is large or memory is limited.
func (c Config) Describe(progress *log.Logger, x *mmchain.Operator[float64], more string) {
	const large = 64 << 20
	p := x.Plan()
	progress.Printf("shape: %d rows × %d columns, %d entries%s", p.Problem.X.Rows, p.Problem.X.Cols, p.Problem.X.NonZeros, more)
	if c.Machine.Memory > 0 || p.PeakBytes+p.DiskBytes >= large {
		progress.Print(p)
	}
}
