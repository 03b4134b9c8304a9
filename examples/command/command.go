// Package command is the frame that logreg, ridge and pca share, so that each can be copied into a module of your own: the flags
// for data and memory, a file or a generated problem, MPI ranks, Ctrl-C, and exit statuses.
//
// A program with data of its own needs none of it. It builds an mmchain operator, and calls package glm or solve.
package command

import (
	"context"
	"errors"
	"flag"
	"io"
	"log"
	"os"
	"os/signal"
	"runtime/debug"
	"time"

	"golang.org/x/term"

	"github.com/ballast/ballast/backend"
	"github.com/ballast/ballast/examples/internal/cli"
	"github.com/ballast/ballast/examples/internal/dataset"
	"github.com/ballast/ballast/mmchain/mpi"
)

// Program is a command that works on a file, or on a generated problem.
type Program struct {
	// Does begins the help's first sentence, which ends "a file, or a generated problem".
	Name, Does string
	// Classifies makes a generated problem's labels classes, and adds the flag -classes.
	Classifies bool
	// New defines the program's own flags, and returns the task that they configure.
	New func(flags *flag.FlagSet) Task
}

// Task is one run of a program.
type Task interface {
	// Check finds mistakes in the flags. given has the names of those that were set.
	Check(given map[string]bool) error
	// Run does the work. On several ranks, each runs it.
	Run(ctx context.Context, job *Job) error
}

// Job is what a running task has.
type Job struct {
	// Stdout is for results, and Log for progress. Only those of rank 0 go anywhere.
	Stdout io.Writer
	Log    *log.Logger
	World  *mpi.World
	// Path is the FILE argument, or empty. Labels is the file of its labels, which a task may set.
	Path, Labels string

	config  config
	started time.Time
	opened  dataset.Matrix // or zero
}

// Main runs the program on the process's arguments, as one rank of a job if it is in one, and exits: with status 1 after an
// error, 2 for a mistake in the flags, and 130 after Ctrl-C.
func (p Program) Main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the process at once
	log.SetFlags(0)
	world, err := mpi.Init()
	if err != nil {
		log.Fatalf("%s: %v", p.Name, err)
	}
	status := p.runIn(ctx, world, os.Args[1:], os.Stdout, os.Stderr)
	// Close waits for all ranks. So rank 0 has printed its report before any rank exits, which could end the whole job.
	if err := world.Close(); err != nil {
		log.Fatalf("%s: %v", p.Name, err)
	}
	os.Exit(status)
}

// Run runs the program in this process alone, as a test would, and returns the exit status.
func (p Program) Run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	return p.runIn(ctx, new(mpi.World), args, stdout, stderr)
}

func (p Program) runIn(ctx context.Context, world *mpi.World, args []string, stdout, stderr io.Writer) int {
	if world.Rank() > 0 {
		stdout, stderr = io.Discard, io.Discard
	}
	job := &Job{Stdout: stdout, Log: log.New(stderr, "", 0), World: world, started: time.Now()}
	task, err := p.parseFlags(job, args)
	if errors.Is(err, flag.ErrHelp) {
		job.Log.Print(p.usage())
		return 0
	}
	if err != nil {
		job.Log.Printf("%s: %v\nRun with -h for the flags.", p.Name, err)
		return cli.ExitUsage
	}
	job.describeMachine()
	machine, progress := &job.config.machine, &bar{out: stderr}
	if machine.World = world; machine.Memory > 0 {
		defer debug.SetGCPercent(debug.SetGCPercent(dataset.GCPercent))
	}
	if file, ok := stderr.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		machine.Progress = progress.report
	}
	err = machine.Explain(task.Run(ctx, job))
	progress.erase()
	return p.conclude(ctx, job, errors.Join(err, job.closeData()))
}

func (j *Job) describeMachine() {
	if b := backend.Current(); j.config.verbose {
		j.Log.Printf("backend: %v", b)
	} else {
		j.Log.Printf("backend: %s, threads: %d", b.Name, b.Threads)
	}
	if j.World.Size() > 1 {
		j.Log.Printf("ranks: %d; threads, plans and progress are those of rank 0", j.World.Size())
	}
}

// conclude tells all ranks of an error that only some have, reports it, and returns the exit status.
func (p Program) conclude(ctx context.Context, job *Job, err error) int {
	if _, known := errors.AsType[*mpi.RankError](err); !known {
		err = job.World.Agree(err)
	}
	culprit, named := errors.AsType[*mpi.RankError](err)
	switch {
	case err == nil:
		return 0
	case named && errors.Is(err, context.Canceled):
		job.Log.Printf("%s: rank %d: interrupted", p.Name, culprit.Rank)
		return cli.ExitInterrupted
	case ctx.Err() != nil:
		job.Log.Printf("%s: interrupted", p.Name)
		return cli.ExitInterrupted
	default:
		job.Log.Printf("%s: %v", p.Name, err)
		return cli.ExitFailure
	}
}
