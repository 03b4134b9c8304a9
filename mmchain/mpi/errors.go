package mpi

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/blas/sparse/libsvm"
	"github.com/ballast/ballast/internal/krylov"
	"github.com/ballast/ballast/internal/libmpi"
	"github.com/ballast/ballast/internal/ranks"
	"github.com/ballast/ballast/mmchain"
	"github.com/ballast/ballast/mmchain/budget"
	"github.com/ballast/ballast/mmchain/plan"
)

// The causes of a [*RankError] that only ranks can meet.
var (
	// ErrOutOfStep means that the ranks are making different calls, or one call with different widths, sums or v.
	ErrOutOfStep = errors.New("out of step")
	// ErrConcurrent means that a call began while another was running on the same world. Both fail. Unless
	// every rank has had as many calls refused, all later ones fail too, with [ErrOutOfStep].
	ErrConcurrent = errors.New("calls overlap, but a world takes one at a time")
	// ErrBackend means that the ranks would round differently, and their solvers drift apart: their versions of Ballast differ
	// in that, or some are on the portable or the netlib backend. The vector backends may be mixed.
	ErrBackend = ranks.ErrBackend
)

// The errors that are not passed to other ranks.
var (
	// ErrClosed means that the world has been closed.
	ErrClosed = errors.New("mpi: the world is closed")
	// ErrLibrary means that an MPI function failed. So does every later call: see [World.Close].
	ErrLibrary = libmpi.ErrFailed
)

// RankError is a failure on one rank, as all of them see it.
type RankError struct {
	Rank int
	// Err is the error itself on that rank. Elsewhere it has the same text, and matches the same errors among those of
	// Ballast, package context and package fs. A [*plan.NoFitError] or a [*libsvm.ParseError] in it is copied too.
	Err error
}

// Error returns the rank and the cause.
func (e *RankError) Error() string { return fmt.Sprintf("rank %d: %v", e.Rank, e.Err) }

// Unwrap returns the cause.
func (e *RankError) Unwrap() error { return e.Err }

// sentinels are the errors that keep their identity between ranks.
var sentinels = []error{
	context.Canceled, context.DeadlineExceeded, errors.ErrUnsupported, io.ErrUnexpectedEOF, bufio.ErrTooLong,
	fs.ErrNotExist, fs.ErrExist, fs.ErrPermission, ErrConcurrent, ErrOutOfStep, sparse.ErrMalformed, libsvm.ErrZeroIndex,
	mmchain.ErrShape, mmchain.ErrOverlap, mmchain.ErrClosed, mmchain.ErrOption, mmchain.ErrName, mmchain.ErrPlan,
	mmchain.ErrFormat, mmchain.ErrVersion, mmchain.ErrCorrupt, mmchain.ErrSpillInMemory,
	plan.ErrInvalid, plan.ErrNoFit, budget.ErrTooLarge, budget.ErrBusy, krylov.ErrNotFinite, krylov.ErrLabels,
}

// remoteError is a copy of another rank's error.
type remoteError struct {
	Text    string
	Matches []string // the texts of sentinels
	NoFit   *plan.NoFitError
	Line    int
	Cause   string // of a fault in that line
}

func encodeFault(err error) string {
	const mostRunes = 4096
	r := remoteError{Text: fmt.Sprintf("%.*s", mostRunes, err.Error())}
	for _, sentinel := range sentinels {
		if errors.Is(err, sentinel) {
			r.Matches = append(r.Matches, sentinel.Error())
		}
	}
	r.NoFit, _ = errors.AsType[*plan.NoFitError](err)
	if parse, ok := errors.AsType[*libsvm.ParseError](err); ok {
		r.Line, r.Cause = parse.Line, fmt.Sprintf("%.*v", mostRunes, parse.Err)
	}
	encoded, _ := json.Marshal(r) // it has only strings and integers
	return string(encoded)
}

func decodeFault(text string) error {
	r := new(remoteError)
	if err := json.Unmarshal([]byte(text), r); err != nil {
		return fmt.Errorf("its error cannot be read: %w", err)
	}
	return r
}

func (r *remoteError) Error() string { return r.Text }

func (r *remoteError) Unwrap() (causes []error) {
	for _, sentinel := range sentinels {
		if slices.Contains(r.Matches, sentinel.Error()) {
			causes = append(causes, sentinel)
		}
	}
	if r.NoFit != nil {
		causes = append(causes, r.NoFit)
	}
	if r.Line > 0 {
		causes = append(causes, &libsvm.ParseError{Line: r.Line, Err: errors.New(r.Cause)})
	}
	return causes
}
