package plan

import (
	"errors"
	"fmt"
)

// The errors of this package.
var (
	// ErrInvalid means that a number is negative, or a name unknown.
	ErrInvalid = errors.New("plan: invalid problem")
	// ErrNoFit is what every [*NoFitError] matches in [errors.Is].
	ErrNoFit = errors.New("no plan fits")
)

// Reason is why a candidate was not chosen. Later versions may add more.
type Reason string

// The reasons.
const (
	OverMemory Reason = "over-memory"
	OverDisk   Reason = "over-disk"
	// Saturated means that some size or count is too large for an int64.
	Saturated Reason = "saturated"
	// NeedsRows is for the fused method on a transposed X.
	NeedsRows Reason = "needs-rows"
	// NeedsPacked is for another layout on disk.
	NeedsPacked Reason = "needs-packed"
	// NeedsRanks is for distributing over one rank.
	NeedsRanks Reason = "needs-ranks"
	// TooWide is for a column index that 32 bits cannot hold.
	TooWide Reason = "too-wide"
	// NeedsSource is for a CSR or dense X that the caller does not hold, since an operator can only borrow those.
	NeedsSource Reason = "needs-source"
	// Costlier means that the candidate fits, but is no better than the one chosen.
	Costlier Reason = "costlier"
)

// Rejection is a candidate that was not chosen.
type Rejection struct {
	Candidate Candidate `json:"candidate"`
	Reason    Reason    `json:"reason"`
	PeakBytes int64     `json:"peakBytes"`
	// LeastMemory is the least memory limit under which it would fit, or zero if more memory would not help.
	LeastMemory int64 `json:"leastMemory"`
}

// NoFitError reports that every candidate was rejected, or that every order of a chain is too large.
type NoFitError struct {
	// Limit is the problem's memory limit. LeastMemory is the least that would admit a candidate, or zero if none would.
	Limit, LeastMemory int64
	Rejected           []Rejection
}

// Error gives the least memory that would do, or else the first candidate's reason.
func (e *NoFitError) Error() string {
	if e.LeastMemory == 0 && len(e.Rejected) == 0 {
		return fmt.Sprintf("%v in any memory", ErrNoFit)
	}
	if e.LeastMemory == 0 {
		return fmt.Sprintf("%v in any memory: %v is rejected as %s", ErrNoFit, e.Rejected[0].Candidate, e.Rejected[0].Reason)
	}
	return fmt.Sprintf("%v in %s of memory: the least that would do is %s (%s bytes)",
		ErrNoFit, inUnits(e.Limit), inUnits(e.LeastMemory), inFull(e.LeastMemory))
}

// Unwrap returns [ErrNoFit].
func (e *NoFitError) Unwrap() error { return ErrNoFit }

func noFit(limit int64, rejected []Rejection) error {
	e := &NoFitError{Limit: limit, Rejected: rejected}
	for _, r := range rejected {
		if r.LeastMemory > 0 && (e.LeastMemory == 0 || r.LeastMemory < e.LeastMemory) {
			e.LeastMemory = r.LeastMemory
		}
	}
	return e
}
