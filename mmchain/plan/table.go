package plan

import (
	"cmp"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
)

func inUnits(bytes int64) string {
	if bytes == Unlimited {
		return "unlimited"
	}
	return humanize.IBytesN(uint64(bytes), 3)
}

func inFull(n int64) string { return humanize.Comma(n) }

// String returns the method, the layout and the strategy.
func (c Candidate) String() string {
	held := "X"
	if c.Transposed {
		held = "Xᵀ"
	}
	return fmt.Sprintf("%s, %s %s, %s", string(c.Method), string(c.Layout), held, string(c.Strategy))
}

// String returns a table for people to read. Its form may change: programs should use the fields, or JSON.
func (p Plan) String() string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	line := func(format string, args ...any) { _, _ = fmt.Fprintf(table, format+"\n", args...) }
	bytes := func(name string, n int64) {
		if n > 0 {
			line("  %s\t%9s\t%17s", name, inUnits(n), inFull(n))
		}
	}
	x := p.Problem.X
	line("X: %s × %s %s, %s entries, %s as %s", inFull(x.Rows), inFull(x.Cols), cmp.Or(x.Element, Float64),
		inFull(x.entries()), inUnits(p.Matrix.Total()), p.Candidate.Layout)
	if line("plan: %v", p.Candidate); p.CallersOwn {
		line("this is for the caller's own method or layout: no operator follows it")
	}
	switch {
	case p.RanksInMemory == 0:
		line("ranks: %d, and no number would hold it in memory", p.Ranks)
	case p.Ranks > 1 || p.RanksInMemory > 1:
		line("ranks: %d, and %d would hold it in memory; the figures are for one", p.Ranks, p.RanksInMemory)
	}
	for _, item := range p.Memory.items() {
		bytes(item.name, item.bytes)
	}
	bytes("PEAK MEMORY", p.PeakBytes)
	if limit := p.Problem.Limits.Memory; limit != Unlimited {
		bytes("memory limit", limit)
	}
	bytes("on disk", p.DiskBytes)
	work := fmt.Sprintf("each pass: %s, %s through memory", humanize.SIWithDigits(float64(p.Pass.Flops), 1, "flop"), inUnits(p.Pass.MemoryBytes))
	if p.Pass.DiskBytes > 0 {
		work += ", " + inUnits(p.Pass.DiskBytes) + " from disk"
	}
	if p.Pass.NetworkBytes > 0 {
		work += ", " + inUnits(p.Pass.NetworkBytes) + " summed across ranks"
	}
	if p.Pass.Seconds > 0 {
		work += fmt.Sprintf(", %.3g s", p.Pass.Seconds)
	}
	if line("%s", work); p.BuildSeconds > 0 {
		line("building: %.3g s", p.BuildSeconds)
	}
	if len(p.Rejected) > 0 {
		line("rejected:")
	}
	for _, r := range p.Rejected {
		line("  %v\t%s\tpeak %s", r.Candidate, r.Reason, inUnits(r.PeakBytes))
	}
	_ = table.Flush() // a strings.Builder cannot fail
	return strings.TrimSuffix(text.String(), "\n")
}
