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
	"github.com/ballast/ballast/mmchain/mpi"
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

// Main runs the command on the process's arguments, as one rank of a job if it is in one, and exits.
func (cmd Command) Main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the process at once
	log.SetFlags(0)
	world, err := mpi.Init()
	if err != nil {
		log.Fatalf("%s: %v", cmd.Name, err)
	}
	status := cmd.runIn(ctx, world, os.Args[1:], os.Stdout, os.Stderr)
	// Close waits for all ranks. So rank 0 has printed its report before any rank exits, which could end the whole job.
	if err := world.Close(); err != nil {
		log.Fatalf("%s: %v", cmd.Name, err)
	}
	os.Exit(status)
}

// Run runs the command in this process alone, and returns the exit status.
func (cmd Command) Run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	return cmd.runIn(ctx, new(mpi.World), args, stdout, stderr)
}

func (cmd Command) runIn(ctx context.Context, world *mpi.World, args []string, stdout, stderr io.Writer) int {
	if world.Rank() > 0 {
		stdout, stderr = io.Discard, io.Discard
	}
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
	if logger.Printf("backend: %v", backend.Current()); world.Size() > 1 {
		logger.Printf("ranks: %d; threads, plans and progress are those of rank 0", world.Size())
	}
	if c.Machine.Memory > 0 {
		defer debug.SetGCPercent(debug.SetGCPercent(dataset.GCPercent))
	}
	progress := &bar{out: stderr}
	c.Machine.World, c.Machine.Progress = world, progress.report
	err = cmd.Fit(ctx, c, stdout, logger)
	progress.erase()
	return cmd.conclude(ctx, world, err, logger)
}

// conclude tells all ranks of an error that only some have, reports it, and returns the exit status.
func (cmd Command) conclude(ctx context.Context, world *mpi.World, err error, logger *log.Logger) int {
	if _, known := errors.AsType[*mpi.RankError](err); !known {
		err = world.Agree(err)
	}
	culprit, named := errors.AsType[*mpi.RankError](err)
	switch {
	case err == nil:
		return 0
	case named && errors.Is(err, context.Canceled):
		logger.Printf("%s: rank %d: interrupted", cmd.Name, culprit.Rank)
		return ExitInterrupted
	case ctx.Err() != nil:
		logger.Printf("%s: interrupted", cmd.Name)
		return ExitInterrupted
	default:
		logger.Printf("%s: %v", cmd.Name, err)
		return ExitFailure
	}
}

// Describe logs X's shape, followed by more, and its plan too if it is large or memory is limited.
func (c Config) Describe(progress *log.Logger, x dataset.Matrix, more string) {
	const large = 64 << 20
	p := x.Plan()
	progress.Printf("shape: %d rows × %d columns, %d entries%s", x.AllRows, p.Problem.X.Cols, x.AllEntries, more)
	if c.Machine.Memory > 0 || p.PeakBytes+p.DiskBytes >= large {
		progress.Print(p)
	}
}
