// Package ranks is what mmchain knows of the processes that share an X. Package mpi supplies them.
// It also reads how many of them a launcher has started.
package ranks

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// ErrBackend means that the ranks compute differently.
var ErrBackend = errors.New("the ranks would round differently")

// Team is two or more ranks. Each makes the same calls in the same order, between a Begin and its End.
// Every error but Begin's, and a failure of MPI itself, is returned on all of them.
type Team interface {
	// Begin refuses a call while another is running.
	Begin() error
	// End must be deferred. If the call returns or panics before it has agreed on anything, it tells the other ranks.
	End(err error) error

	// Agree waits for all ranks, and succeeds if they are making the same call.
	Agree(call Call) error
	// Together runs long work, which a failure on another rank cancels.
	Together(ctx context.Context, call Call, work func(context.Context) error) error
	// Sum replaces values with their totals. The ranks must have agreed on their number.
	Sum(values []float64) error
	// Gather returns each rank's text.
	Gather(text string) ([]string, error)

	// Rank returns this one's number.
	Rank() int
	// Blame returns err as the fault of a rank.
	Blame(rank int, err error) error
	// NextOperator returns a number for a new operator, the same on all ranks.
	NextOperator() int64
}

// Call is what must be the same on all ranks. It holds no pointer, so that it can be sent as it is.
type Call struct {
	name [16]byte
	// Operator counts from 1, and is zero for a call on none.
	Operator int64
	// The shape of what is summed.
	Width, ProductWidth, Sums int64
	// Checksum is that of V.
	Checksum int64
}

// Named returns a call of the function with that name.
func Named(name string, operator int64) Call {
	c := Call{Operator: operator}
	copy(c.name[:], name)
	return c
}

// String leaves out the checksum, and whatever is zero.
func (c Call) String() string {
	text, _, _ := strings.Cut(string(c.name[:]), "\x00")
	if c.Operator > 0 {
		text += fmt.Sprint(" on operator ", c.Operator)
	}
	if c.Width > 0 {
		text += fmt.Sprint(", of width ", c.Width)
	}
	if c.Width > 0 && c.ProductWidth == 0 {
		text += ", with no Xᵀ half"
	}
	if c.Sums > 0 {
		text += fmt.Sprintf(", with %d sums", c.Sums)
	}
	return text
}

// Odd returns a rank whose value is not the commonest, or -1 if all are equal, and a rank whose value is.
func Odd[V comparable](values []V) (odd, usual int) {
	counts := map[V]int{}
	for _, v := range values {
		counts[v]++
	}
	for rank, v := range values {
		if counts[v] > counts[values[usual]] {
			usual = rank
		}
	}
	return slices.IndexFunc(values, func(v V) bool { return v != values[usual] }), usual
}
