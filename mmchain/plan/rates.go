package plan

import (
	"fmt"
	"math"

	"github.com/ballast/ballast/internal/timing"
)

// Rates describe the speed of one rank's machine. mmchain.Calibrate measures them. They decide which plan is chosen,
// and never the bits that a given plan computes.
type Rates struct {
	// These are per second, with all threads. Zero means unknown. Without Timings, a pass takes as long as the slowest of
	// the three. With them, only DiskBytes counts, as a bound: lower it for a file that the page cache will not hold.
	MemoryBytes float64 `json:"memoryBytes,omitempty"`
	DiskBytes   float64 `json:"diskBytes,omitempty"`
	Flops       float64 `json:"flops,omitempty"`

	Timings Timings `json:"timings,omitzero"`
}

// Timings are the measured costs of entries, rows, cache misses, threads and building. They are opaque, since the model will
// gain terms, but can be compared, and round-trip through JSON. A cost that the JSON lacks is a typical server's.
type Timings timing.Table

// MarshalJSON implements [encoding/json.Marshaler].
func (t Timings) MarshalJSON() ([]byte, error) { return (*timing.Table)(&t).Encode() }

// UnmarshalJSON implements [encoding/json.Unmarshaler]. Its errors match [ErrInvalid].
func (t *Timings) UnmarshalJSON(text []byte) error {
	if err := (*timing.Table)(t).Decode(text); err != nil {
		return fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	return nil
}

func (r *Rates) validate() error {
	for _, rate := range [...]float64{r.MemoryBytes, r.DiskBytes, r.Flops} {
		if rate != 0 && !(rate >= 1 && rate <= math.MaxFloat64) {
			return invalid("a rate is %v, but must be zero, or finite and at least 1", rate)
		}
	}
	return nil
}

func (r *Rates) isCalibrated() bool { return r.Timings != Timings{} }

func (r *Rates) table() *timing.Table { return (*timing.Table)(&r.Timings) }

// slowest returns the longest of the times for a pass's flops, memory and disk, or zero if a rate that it needs is unknown.
func (r *Rates) slowest(p Pass) (longest float64) {
	rates := [...]float64{r.Flops, r.MemoryBytes, r.DiskBytes}
	for i, amount := range [...]int64{p.Flops, p.MemoryBytes, p.DiskBytes} {
		if amount == 0 {
			continue
		}
		if rates[i] == 0 {
			return 0
		}
		longest = max(longest, float64(amount)/rates[i])
	}
	return longest
}
