// Package mpi spreads the rows of an operator over the processes of an MPI job, on one machine or many.
//
// Each rank builds an ordinary [mmchain.Operator] from its own rows, with the option [Across]. A product is then a pass
// over those rows and a sum across the ranks, and every rank gets the same bits. So each can run the same solver.
//
// The package links an MPI library under the build tag mpi: the one that pkg-config calls mpi, or with the tags
// mpi,mpicc the one that the C compiler finds. Without the tag it needs neither MPI nor cgo, and a process is a world
// of one rank, in which the same program runs.
//
// Every rank must make the same calls on a [World] and its operators, in the same order and one at a time. A failure on
// one rank is a [*RankError] on all of them, after which the world and its operators stay usable.
package mpi

import (
	"context"
	"errors"

	"github.com/ballast/ballast/internal/ranks"
	"github.com/ballast/ballast/mmchain"
)

// World is the ranks of a job. The zero World is this process alone, and does not use MPI.
// A nil *World is a mistake: an error where a function returns one, and otherwise a panic.
type World struct {
	team *team // nil without MPI
}

var (
	errNilWorld   = errors.New("mpi: the *World is nil: use the one from Init, or new(World) for this process alone")
	errNilContext = errors.New("mpi: the context is nil")
)

// mustExist is the check of the functions that cannot return an error.
func (w *World) mustExist() {
	if w == nil {
		panic(errNilWorld)
	}
}

// contextFault returns why a call cannot go ahead with ctx, or nil.
func contextFault(ctx context.Context) error {
	if ctx == nil {
		return errNilContext
	}
	return ctx.Err()
}

// Rank returns this process's number, from 0.
func (w *World) Rank() int {
	w.mustExist()
	if w.team == nil {
		return 0
	}
	return w.team.job.Rank
}

// Size returns the number of ranks.
func (w *World) Size() int {
	w.mustExist()
	if w.team == nil {
		return 1
	}
	return w.team.job.Size
}

// Share returns this rank's part of n things, in order: those from first up to end. Parts differ by at most one.
func (w *World) Share(n int) (first, end int) {
	start := func(rank int) int { return n/w.Size()*rank + min(rank, n%w.Size()) }
	return start(w.Rank()), start(w.Rank() + 1)
}

// Close waits for a running call, and then for every rank to call Close. Meanwhile the other ranks' calls fail with
// [ErrOutOfStep]. Defer it: the launcher takes a process that exits without it for a lost rank, and ends the job.
// After [ErrLibrary] it ends the job itself, this process included. Closing again does nothing.
func (w *World) Close() error {
	if w == nil {
		return errNilWorld
	}
	if w.team == nil {
		return nil
	}
	return w.team.close()
}

// Across makes any constructor of package mmchain build this rank's part of an X that is spread over the world.
//
// The operator's rows are this rank's, and so are w, y, u, the result of Xv, Apply's firstRow, Plan, and the files of
// Save and Open, whose paths must differ between ranks. Its columns are those of the widest part, if that came from
// FromRows without Columns; other parts must all have that many. v must be the same on all ranks, and is checked.
// The ranks must round alike: see [ErrBackend]. In a world of one rank, the option does nothing.
func Across(w *World) mmchain.Option {
	w.mustExist()
	return joining[mmchain.Option](w)
}

// joining builds an option of a package whose settings it cannot name.
func joining[Option ~func(Settings), Settings interface{ Join(ranks.Team) }](w *World) Option {
	return func(s Settings) {
		if w.Size() > 1 {
			s.Join(w.team)
		}
	}
}

// Agree returns on every rank the error of the lowest that has one, or nil. Use it after work of your own that may
// fail on some ranks only. A rank that passes an error may also find the others in a different call, which then fails.
func (w *World) Agree(err error) error { return w.call(ranks.Named("Agree", 0), err, nil) }

// Sum replaces values with their totals over all ranks, added in rank order. Every rank gets the same bits.
func (w *World) Sum(ctx context.Context, values []float64) error {
	call := ranks.Named("Sum", 0)
	call.Sums = int64(len(values))
	return w.call(call, contextFault(ctx), func() error { return w.team.Sum(values) })
}

// call runs exchange if there are other ranks, all are making this call, and none has a fault.
func (w *World) call(call ranks.Call, fault error, exchange func() error) (err error) {
	if w == nil {
		return errors.Join(errNilWorld, fault)
	}
	if w.Size() == 1 {
		return fault
	}
	if err := w.team.Begin(); err != nil {
		return err
	}
	defer func() { err = w.team.End(err) }()
	if fault != nil {
		return fault
	}
	if err := w.team.Agree(call); err != nil || exchange == nil {
		return err
	}
	return exchange()
}
