package dataset

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/ballast/ballast/mmchain"
	"github.com/ballast/ballast/mmchain/budget"
	"github.com/ballast/ballast/mmchain/mpi"
	"github.com/ballast/ballast/mmchain/plan"
)

// Machine is the resources for building an operator: the ranks, the memory and the disk.
type Machine struct {
	World *mpi.World
	// Memory is for the whole process. Zero leaves it to the operator's default.
	Memory   int64
	SpillDir string
	Progress func(mmchain.Status)
	// parserBytes is set while a file is read.
	parserBytes int64
}

// Needs is the memory that a fit uses beside the operator, for each row and each column of X. Width is the number of
// columns in its weights.
type Needs struct {
	Width                       int
	BytesPerRow, BytesPerColumn int64
}

// What the process takes beyond the operator's plan.
const (
	programBytes = 12 << 20
	mpiBytes     = 24 << 20
	// GCPercent is the collector's setting under a limit. A sixteenth of the limit is left for that garbage.
	GCPercent = 5
)

func (m Machine) operatorLimit() int64 {
	if m.Memory == 0 {
		return plan.Unlimited
	}
	return max(m.Memory-m.Memory/16*m.sixteenthsLeft()-m.otherBytes(), 0)
}

// sixteenthsLeft is the part of the memory that is left for garbage and, while a file is read, for its longest line.
func (m Machine) sixteenthsLeft() int64 {
	if m.parserBytes > 0 {
		return 2
	}
	return 1
}

func (m Machine) otherBytes() int64 {
	if usesMPI := *m.World != (mpi.World{}); usesMPI {
		return programBytes + m.parserBytes + mpiBytes
	}
	return programBytes + m.parserBytes
}

func (m Machine) sizing(n Needs) []mmchain.Option {
	return []mmchain.Option{
		mmchain.MemoryLimit(m.operatorLimit()), mmchain.MaxRightColumns(n.Width), mmchain.CallerMemory(n.BytesPerRow, n.BytesPerColumn),
	}
}

func (m Machine) options(n Needs) []mmchain.Option {
	return append(m.sizing(n), mmchain.SpillDir(m.SpillDir), mmchain.Progress(m.Progress))
}

// Replan makes room for a fit whose needs were not known until its file had been read.
func (m Machine) Replan(ctx context.Context, x Matrix, n Needs) error {
	if m.Memory > 0 {
		debug.FreeOSMemory() // release the parser's buffers before the operator's blocks take their place
	}
	return m.explain(x.Replan(ctx, m.sizing(n)...))
}

// check refuses a problem from its numbers alone, before anything is allocated for it. An operator takes fewer threads
// before it refuses, so this plans for one.
func (m Machine) check(x plan.Shape, n Needs) error {
	_, err := plan.Choose(plan.Problem{
		X: x, RightColumns: n.Width, BytesPerRow: n.BytesPerRow, BytesPerColumn: n.BytesPerColumn, Threads: 1,
		Limits: plan.Limits{Memory: min(m.operatorLimit(), budget.Default().Headroom()), Disk: plan.Unlimited},
	})
	return m.explain(err)
}

// explain puts an operator's error in terms of the flags.
func (m Machine) explain(err error) error {
	if noFit, ok := errors.AsType[*plan.NoFitError](err); ok && m.Memory > 0 && noFit.Limit == m.operatorLimit() && noFit.LeastMemory > 0 {
		const mebibyte = 1 << 20
		least := (noFit.LeastMemory/mebibyte+1+m.otherBytes()/mebibyte)*16/(16-m.sixteenthsLeft()) + 1
		advice := fmt.Sprintf("-memory %s is too little: the data and the fit need at least %s; with the rest of the process, that is -memory %dMiB",
			humanize.IBytesN(uint64(m.Memory), 3), humanize.IBytesN(uint64(noFit.LeastMemory), 3), least)
		if m.parserBytes > 0 {
			advice += fmt.Sprintf(", and each further row of the file needs %d bytes more", labelBytesWhileReading)
		}
		// The operator's own text gives its share of -memory as the limit, a number that the user never chose.
		return reworded{strings.Replace(err.Error(), noFit.Error(), advice, 1), err}
	}
	if errors.Is(err, mmchain.ErrSpillInMemory) {
		return fmt.Errorf("%w; name one on a disk with -spill-dir", err)
	}
	return err
}

// reworded is an error with another text.
type reworded struct {
	text  string
	cause error
}

func (r reworded) Error() string { return r.text }
func (r reworded) Unwrap() error { return r.cause }
