package dataset

import (
	"errors"
	"fmt"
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

func (m Machine) available() int64 { return min(m.operatorLimit(), budget.Default().Headroom()) }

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

// sizing leaves room for the labels. A solver adds its own vectors to the plan.
func (m Machine) sizing(bytesPerRow int64) []mmchain.Option {
	return []mmchain.Option{mmchain.MemoryLimit(m.operatorLimit()), mmchain.CallerMemory(bytesPerRow, 0)}
}

func (m Machine) options(bytesPerRow int64) []mmchain.Option {
	return append(m.sizing(bytesPerRow), mmchain.SpillDir(m.SpillDir), mmchain.Progress(m.Progress))
}

// check refuses a generated problem from its numbers alone, before anything is allocated for it. That takes labels, and hidden
// weights for each class. An operator takes fewer threads before it refuses, so this plans for one.
func (m Machine) check(x plan.Shape, classes int) error {
	_, err := plan.Choose(plan.Problem{
		X: x, BytesPerRow: labelBytes, BytesPerColumn: 8 * int64(classes), Threads: 1,
		Limits: plan.Limits{Memory: m.available(), Disk: plan.Unlimited},
	})
	return m.Explain(err)
}

// Explain puts an operator's error in terms of the flags, unless that has been done.
func (m Machine) Explain(err error) error {
	if _, isDone := errors.AsType[reworded](err); isDone {
		return err
	}
	if noFit, ok := errors.AsType[*plan.NoFitError](err); ok && m.Memory > 0 && noFit.Limit == m.operatorLimit() && noFit.LeastMemory > 0 {
		const mebibyte = 1 << 20
		least := (noFit.LeastMemory/mebibyte+1+m.otherBytes()/mebibyte)*16/(16-m.sixteenthsLeft()) + 1
		advice := fmt.Sprintf("-memory %s is too little: the data and the fit need at least %s; with the rest of the process, that is -memory %dMiB",
			humanize.IBytesN(uint64(m.Memory), 3), humanize.IBytesN(uint64(noFit.LeastMemory), 3), least)
		if m.parserBytes > numPyBytes {
			advice += fmt.Sprintf(", and each further row of the file needs %d bytes more", labelBytesWhileReading)
		}
		// The operator's own text gives its share of -memory as the limit, a number that the user never chose.
		return reworded{strings.Replace(err.Error(), noFit.Error(), advice, 1), err}
	}
	if errors.Is(err, mmchain.ErrSpillInMemory) {
		return reworded{err.Error() + "; name one on a disk with -spill-dir", err}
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
