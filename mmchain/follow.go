package mmchain

import (
	"cmp"
	"fmt"
	"math"
	"strconv"

	"github.com/ballast/ballast/internal/footprint"
	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/ranks"
	"github.com/ballast/ballast/internal/registry"
	"github.com/ballast/ballast/mmchain/plan"
)

// Follow makes a constructor build the operator that p describes, or fail with an [ErrPlan] that names what differs.
//
// The plan gives the layout, how much of X is in memory, the peak, the threads, and every size that an option could. An option
// that says otherwise is an error. X must have the plan's type, rows and columns, and no more entries. It must come from the plan's
// Source, or from [FromRows] or [Open] if the plan has none. A plan that uses no disk keeps its blocks in memory even when other
// jobs want the room. [Operator.Replan] ends all of this but the limit and the sizes.
func Follow(p plan.Plan) Option { return func(s *settings) { s.followed = &p } }

func differs(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrPlan, fmt.Sprintf(format, args...))
}

// adopt completes the settings from the plan, for a constructor whose X is in the given layout, or is a stream.
func (s *settings) adopt(p *plan.Plan, source plan.Layout, element plan.Element) error {
	registry.Get() // selecting reads BALLAST_THREADS
	x, c := &p.Problem, p.Candidate
	// The limit covers what this version needs for the plan, which may come from another, but without its optional panels.
	bare := *x
	bare.Limits.Memory = min(bare.Limits.Memory, p.PeakBytes)
	priced, err := plan.Price(bare, c)
	if err != nil {
		bare.Limits.Memory = min(x.Limits.Memory, priced.PeakBytes)
		priced, err = plan.Price(bare, c)
	}
	// FromRows and Open also serve for an X that the caller holds in a form of its own.
	isStream := x.Source == "" || x.Source == plan.Packed || x.Source == plan.RowObjects
	threads := max(x.Threads, 1)
	switch {
	case err != nil:
		return fmt.Errorf("%w: %w", ErrPlan, err)
	case priced.CallersOwn:
		return differs("it is for the caller's own method or layout: no constructor builds %q from %s", c, describe(x.Source))
	case source != x.Source && (source != "" || !isStream):
		return differs("its source is %s, but X comes as %s", describe(x.Source), describe(source))
	case cmp.Or(x.X.Element, plan.Float64) != element:
		return differs("its element type is %s, but X's is %s", cmp.Or(x.X.Element, plan.Float64), element)
	case x.X.Cols > math.MaxInt32 && c.Layout != plan.Dense || x.X.Cols > math.MaxInt:
		return differs("it has %d columns, which no X can", x.X.Cols)
	case threads > pool.Threads():
		return differs("it is for %d threads, but the process has %d", threads, pool.Threads())
	case s.team == nil && p.Ranks > 1:
		return differs("it is for %d ranks, but the operator is on one", p.Ranks)
	case s.packed && c.Layout != plan.Packed:
		return differs("its layout is %s, but the option Packed is given", c.Layout)
	}
	limit := bare.Limits.Memory
	if p.Ranks > 1 { // the ranks' shares are never quite equal
		limit = x.Limits.Memory
	}
	if source == "" && limit != plan.Unlimited {
		limit -= priced.Memory.CallersCopy
	}
	width := max(x.RightColumns, 1)
	planned := settings{
		sizing: sizing{
			memoryLimit: limit, rightColumns: width, sums: int(max(int64(x.Sums), footprint.LeastSums(int64(width)))), calls: max(x.Calls, 1),
			bytesPerRow: x.BytesPerRow, bytesPerColumn: x.BytesPerColumn,
			threads: threads, gram: x.Gram, strategy: c.Strategy, mostResident: p.Memory.Resident.Total(),
		},
		construction: construction{maxBlockRows: cmp.Or(x.MaxBlockRows, math.MaxInt), cols: int(x.X.Cols)},
	}
	if err := s.agreeWith(&planned, p); err != nil {
		return err
	}
	s.sizing, s.maxBlockRows, s.packed = planned.sizing, planned.maxBlockRows, c.Layout == plan.Packed
	s.cols, s.hasCols = planned.cols, true
	return nil
}

func describe(source plan.Layout) string {
	if source == "" {
		return "a stream of rows"
	}
	return "a " + string(source) + " matrix"
}

// agreeWith checks the options that were given beside the plan.
func (s *settings) agreeWith(planned *settings, p *plan.Plan) error {
	conflict := func(option string, isGiven bool, given, own int64) error {
		if isGiven && given != own {
			return differs("it has %d where the option %s has %d", own, option, given)
		}
		return nil
	}
	count := func(option string, given, own int) error {
		return conflict(option, given != 0, int64(given), int64(own))
	}
	return cmp.Or(
		conflict("MemoryLimit", s.memoryLimit < p.PeakBytes, s.memoryLimit, p.PeakBytes),
		conflict("Columns", s.hasCols, int64(s.cols), int64(planned.cols)),
		conflict("MaxBlockRows", s.maxBlockRows != math.MaxInt && s.maxBlockRows != planned.maxBlockRows, int64(s.maxBlockRows), int64(p.Problem.MaxBlockRows)),
		conflict("MaxSums", s.sums > planned.sums, int64(s.sums), int64(planned.sums)),
		count("MaxRightColumns", s.rightColumns, planned.rightColumns), count("MaxCalls", s.calls, planned.calls),
		conflict("CallerMemory", s.bytesPerRow != 0, s.bytesPerRow, planned.bytesPerRow),
		conflict("CallerMemory", s.bytesPerColumn != 0, s.bytesPerColumn, planned.bytesPerColumn))
}

// checkShape compares X with the plan's, if there is one. Unless isWhole is set, X may be only some of the rows.
func (s *settings) checkShape(x plan.Shape, isWhole bool) error {
	if s.followed == nil {
		return nil
	}
	planned := s.followed.Problem.X
	// A dense matrix has all its elements, whatever the plan says of its non-zeros.
	countsEntries := !planned.Full && s.followed.Problem.Source != plan.Dense
	switch {
	case x.Cols != planned.Cols:
		return differs("it has %d columns, but X has %d", planned.Cols, x.Cols)
	case isWhole && x.Rows != planned.Rows:
		return differs("it has %d rows, but X has %d", planned.Rows, x.Rows)
	case x.Rows > planned.Rows:
		return differs("it has %d rows, but X has more", planned.Rows)
	case countsEntries && x.NonZeros > planned.NonZeros:
		return differs("it has at most %d entries (NonZeros), but X has more: %d in %d rows", planned.NonZeros, x.NonZeros, x.Rows)
	case planned.Full && x.NonZeros != footprint.Product(x.Rows, x.Cols):
		return differs("its X is Full, but %d rows of %d columns have only %d entries", x.Rows, x.Cols, x.NonZeros)
	}
	return nil
}

// checkFollowed compares a finished operator with its plan, if it has one. On several ranks, checkShares sees to the rest.
func (op *operator[T]) checkFollowed() error {
	p := op.settings.followed
	if p == nil {
		return nil
	}
	built := op.Plan()
	// Blocks move in batches, so a few more than planned may be on disk.
	census := &built.Problem.Census
	mostOnDisk := min(p.Problem.Limits.Disk, footprint.Sum(p.DiskBytes, built.Matrix.Total()/32, 2*(footprint.LeastChunkBytes+census.BlockBytes)))
	switch {
	case built.Problem.Threads < op.settings.threads:
		return differs("it is for %d threads, but there is memory for %d", op.settings.threads, built.Problem.Threads)
	case built.DiskBytes > mostOnDisk && (p.Ranks == 1 || built.DiskBytes > p.Problem.Limits.Disk):
		return differs("it has %d bytes on disk, but for lack of free memory X has %d", p.DiskBytes, built.DiskBytes)
	}
	return op.settings.checkShape(built.Problem.X, op.settings.team == nil)
}

// checkShares compares the ranks, and all their rows together, with the plan.
func (op *operator[T]) checkShares(team ranks.Team) error {
	whole := op.Plan().Problem.X
	var shares int64
	for _, count := range []*int64{&whole.Rows, &whole.NonZeros} {
		texts, err := team.Gather(strconv.FormatInt(*count, 10))
		if err != nil {
			return err
		}
		*count, shares = 0, int64(len(texts))
		for _, text := range texts {
			n, _ := strconv.ParseInt(text, 10, 64) // it is FormatInt's
			*count += n
		}
	}
	if p := op.settings.followed; p != nil && p.Ranks != shares {
		return differs("it is for %d ranks, but the operator is on %d", p.Ranks, shares)
	}
	return op.settings.checkShape(whole, true)
}
