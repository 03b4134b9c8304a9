package mmchain

import (
	"cmp"

	"github.com/ballast/ballast/internal/footprint"
	"github.com/ballast/ballast/internal/tuning"
	"github.com/ballast/ballast/mmchain/plan"
)

// terms is what an operator has planned for, wherever its blocks are. It does only arithmetic. Once it is published it
// never changes, so a call can read it without a lock.
type terms struct {
	problem  plan.Problem // with no limits of its own
	sizing   sizing
	leased   leased
	unleased widest
	saving   int64 // beyond the plan, while a borrowed X is packed into a file
	// With a Budget, the memory for calls stays reserved. Without one, each call borrows its own.
	keepsCalls bool
	building   bool
	isLean     bool // there is no memory for copies of V and for runs

	// These follow from the above, by derive.
	leastResident int64 // the bytes of X that cannot go to disk: all of them, or none
	firm          int64 // the reservation that goes with those. Further blocks are a cache.
	callRoom      int64 // what each call has for its accumulators, its copy of V and its runs
}

// resize applies the options that Replan can change. Unless an option sets them, the width and the number of sums stay
// at the most that any call has needed.
func (t *terms) resize(s sizing) {
	p := &t.problem
	t.sizing = s
	t.countVectors()
	p.RightColumns, p.Sums, p.Calls = cmp.Or(s.rightColumns, p.RightColumns, 1), cmp.Or(s.sums, p.Sums), max(s.calls, 1)
	p.Gram, t.isLean = s.gram, false
}

// countVectors adds up those of the caller and of running solvers.
func (t *terms) countVectors() {
	t.problem.BytesPerRow = footprint.Sum(t.sizing.bytesPerRow, t.leased.bytesPerRow)
	t.problem.BytesPerColumn = footprint.Sum(t.sizing.bytesPerColumn, t.leased.bytesPerColumn)
}

// shape returns what a pass's schedule needs to know of X.
func (t *terms) shape() footprint.Pass {
	x, c := &t.problem.X, &t.problem.Census
	s := footprint.Pass{
		Rows: x.Rows, Cols: x.Cols, Entries: x.NonZeros, ElementBytes: 8, Packed: c.Layout == plan.Packed, BlockRows: c.BlockRows, BlockBytes: c.BlockBytes,
	}
	if s.Dense = c.Layout == plan.Dense || s.Packed && x.NonZeros == footprint.Product(x.Rows, x.Cols); x.Element == plan.Float32 {
		s.ElementBytes = 4
	}
	return s
}

// total returns the bytes of X.
func (t *terms) total() int64 { return t.problem.Census.Matrix.Total() }

// price returns the plan with so many bytes of X in memory.
func (t *terms) price(resident int64) (plan.Plan, error) {
	problem := t.problem
	problem.Census.ResidentBytes = resident
	c := plan.Candidate{Method: plan.Fused, Layout: cmp.Or(problem.Census.Layout, problem.Source), Strategy: plan.PartlyOnDisk}
	switch resident {
	case t.total():
		c.Strategy = plan.InMemory
	case 0:
		c.Strategy = plan.OnDisk
	}
	return plan.Price(problem, c)
}

func (t *terms) peak(p *plan.Plan) int64 { return footprint.Sum(p.PeakBytes, t.saving) }

// reserved returns the part of a plan that the operator reserves.
func (t *terms) reserved(p *plan.Plan) int64 {
	if t.keepsCalls {
		return t.peak(p) - p.SourceBytes
	}
	m, x := &p.Memory, &t.problem
	bytes := footprint.Sum(m.BlockIndex, m.Rounding, m.RowVectors, footprint.Product(x.X.Cols, x.BytesPerColumn), t.saving)
	if x.Census.Layout == plan.Packed {
		bytes = footprint.Sum(bytes, m.Resident.Total())
	}
	if t.building {
		bytes = footprint.Sum(bytes, m.Building, x.Census.BlockBytes)
	}
	return bytes
}

// derive finds the smallest plan. It fails if even that is over the operator's limit, or over bound without the caller's X.
// It then adds what a wide pass can use of the memory that is left, up to spare.
func (t *terms) derive(bound, spare int64) error {
	t.problem.Census.PanelBytes = 0
	least, err := t.price(t.total())
	if err != nil {
		return err
	}
	t.leastResident = t.total()
	if t.problem.Census.Layout == plan.Packed && !t.sizing.staysInMemory() {
		// Buffers for reading can outweigh X. That does not matter if calls borrow them, unless X is too small for a file.
		onDisk, err := t.price(0)
		borrows := !t.keepsCalls && t.total() > footprint.HeapBlockBytes && t.peak(&onDisk) <= t.sizing.memoryLimit
		if err == nil && (borrows || onDisk.PeakBytes < least.PeakBytes || t.mostInMemory() < t.total()) {
			least, t.leastResident = onDisk, 0
		}
	}
	switch peak := t.peak(&least); {
	case peak > t.sizing.memoryLimit:
		return &plan.NoFitError{Limit: t.sizing.memoryLimit, LeastMemory: peak}
	case peak-least.SourceBytes > bound:
		return &plan.NoFitError{Limit: bound, LeastMemory: peak - least.SourceBytes}
	}
	t.addPanels(&least, spare)
	t.firm = t.reserved(&least)
	return nil
}

// addPanels grows the smallest plan by the memory for copies of V and for runs. That pushes no block out of a limit that
// would hold them all. Otherwise it takes up to half of what they would have.
func (t *terms) addPanels(least *plan.Plan, spare int64) {
	c, calls := &t.problem.Census, int64(t.problem.Calls)
	t.callRoom = least.Memory.Accumulators / calls
	if t.isLean || c.Layout == "" || footprint.Product(16, t.problem.X.Cols, int64(t.problem.RightColumns)) <= tuning.PanelledFactorBytes {
		return
	}
	fullest, _ := t.price(t.mostInMemory())
	left := t.sizing.memoryLimit - t.peak(&fullest)
	if left < 0 {
		left = (t.sizing.memoryLimit - t.peak(least)) / 2
	}
	before := least.PeakBytes
	c.PanelBytes = min(left, spare)
	*least, _ = t.price(t.leastResident)
	c.PanelBytes = least.PeakBytes - before
	t.callRoom += c.PanelBytes / calls
}

// mostInMemory returns the bytes of X that a followed plan leaves in memory, or else all of them.
func (t *terms) mostInMemory() int64 {
	if t.sizing.strategy == "" || t.sizing.staysInMemory() {
		return t.total()
	}
	return min(t.total(), t.sizing.mostResident)
}

// cacheBytes returns what must be reserved beyond the firm part, with so many bytes of X in memory.
func (t *terms) cacheBytes(resident int64) int64 {
	if resident <= t.leastResident {
		return 0
	}
	p, _ := t.price(resident) // derive has priced the same problem
	return max(0, t.reserved(&p)-t.firm)
}

// mostResident lowers the bytes of X in memory until the plan is within the limit, and needs no more cache than is given.
// Its steps are coarse, so that blocks move in batches.
func (t *terms) mostResident(resident, cache int64) int64 {
	for resident = min(resident, t.mostInMemory()); resident > t.leastResident; resident -= resident/64 + footprint.LeastChunkBytes {
		if p, err := t.price(resident); err == nil && t.peak(&p) <= t.sizing.memoryLimit && t.reserved(&p)-t.firm <= cache {
			return resident
		}
	}
	return t.leastResident
}

// report returns the plan under the limits that shaped it. headroom is what more its budget could give.
func (t *terms) report(resident, headroom int64) plan.Plan {
	p, _ := t.price(resident)
	problem := p.Problem
	problem.Limits.Memory = max(p.PeakBytes, min(t.sizing.memoryLimit, footprint.Sum(p.PeakBytes, headroom)))
	if p, _ = plan.Price(problem, p.Candidate); p.DiskBytes > 0 {
		whole, _ := t.price(t.total())
		p.Rejected = []plan.Rejection{{Candidate: whole.Candidate, Reason: plan.OverMemory, PeakBytes: whole.PeakBytes, LeastMemory: whole.PeakBytes}}
	}
	return p
}
