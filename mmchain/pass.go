package mmchain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/dense"
	"github.com/ballast/ballast/internal/footprint"
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/ledger"
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/operand"
	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/registry"
	"github.com/ballast/ballast/internal/tuning"
	"github.com/ballast/ballast/mmchain/budget"
	"github.com/ballast/ballast/mmchain/plan"
)

// pass is a request in progress. It lives on the heap, with all that it points to, so that helpers can share it.
type pass[T blas.Float] struct {
	request[T]
	op         *operator[T]
	ctx        context.Context // nil if it can never be cancelled
	k          *kernel.Set[T]
	shape      footprint.Pass
	multiplies bool
	chains     bool // one kernel may be able to do both products
	stride     int  // of a row of the accumulators, or zero if there is no Xᵀ half

	schedule     footprint.Schedule
	partitions   []int // the first blocks of those that a single column would have
	panels       panels
	blocksAtOnce int
	fromDisk     bool // some blocks were on disk when the pass began

	totals    totals
	copyOfV   []T // by panels, or nil
	runs      []run[T]
	runMemory []byte // or that of a batch

	crew    pool.Crew
	meter   meter
	failure atomic.Pointer[error]
}

// run makes a pass over X. mistake is the result of checking the shapes; if it is not nil, run only returns it.
// It comes this far because the other ranks, if there are any, must be told that the call has failed.
func (op *operator[T]) run(ctx context.Context, r *request[T], mistake error) (err error) {
	if team := op.settings.team; team != nil {
		if err := team.Begin(); err != nil {
			return err
		}
		defer func() { err = team.End(err) }()
	}
	if mistake != nil {
		return mistake
	}
	if !op.enter() {
		return fmt.Errorf("mmchain: %w", ErrClosed)
	}
	defer op.leave()
	if err := op.checkOverlap(r); err != nil {
		return err
	}
	admitted, err := op.runInTurn(ctx, r)
	if !admitted && (errors.Is(err, plan.ErrNoFit) || errors.Is(err, budget.ErrBusy)) {
		// The operator's other calls may be what has the memory, and fewer threads can be planned for only between calls.
		return op.alone(ctx, func() error {
			_, err := op.runPass(ctx, r, true)
			return err
		})
	}
	return err
}

func (op *operator[T]) runInTurn(ctx context.Context, r *request[T]) (admitted bool, err error) {
	if err := op.takeTurn(ctx); err != nil {
		return false, err
	}
	defer op.turns.Release(1)
	return op.runPass(ctx, r, false)
}

var passes typedPool

// runPass reports whether the call got its memory. If it did not, it has written nothing.
func (op *operator[T]) runPass(ctx context.Context, r *request[T], isAlone bool) (admitted bool, err error) {
	p, _ := poolFor[T](&passes).Get().(*pass[T])
	if p == nil {
		p = new(pass[T])
	}
	h := op.holding
	var loan ledger.Loan
	defer func() {
		if p.totals.release(&h.spare); p.totals.offHeap != nil && !h.account.HasBudget() {
			err = cmp.Or(err, h.keepSpares())
		}
		loan.Return()
		*p = pass[T]{}
		poolFor[T](&passes).Put(p)
	}()
	p.start(ctx, op, r)
	d, team := p.demand()
	defer p.restrain(d.mostThreads)()
	d.isAlone = isAlone
	if loan, err = h.admit(ctx, &d); err != nil {
		return false, nameMemoryError(ctx, err)
	}
	if err = h.use(ctx); err == nil {
		err = p.adopt(&d)
	}
	if err != nil {
		return true, nameMemoryError(ctx, err)
	}
	team.Helpers = d.threads - 1
	return true, p.run(team)
}

// nameMemoryError leaves a context's error as it is, as the rest of a pass does.
func nameMemoryError(ctx context.Context, err error) error {
	if cause := ctx.Err(); cause != nil && errors.Is(err, cause) {
		return cause
	}
	return fmt.Errorf("mmchain: %w", err)
}

func (p *pass[T]) start(ctx context.Context, op *operator[T], r *request[T]) {
	p.request, p.op, p.k = *r, op, registry.Kernels[T]()
	p.multiplies, p.chains = r.v.Cols > 0, r.isPlainChain()
	p.meter.report, p.meter.stage, p.meter.total = op.settings.progress, Passing, op.rows
	if ctx.Done() != nil {
		p.ctx = ctx
	}
	t, s := op.holding.terms.Load(), &p.shape
	*s, p.fromDisk = t.shape(), op.store != nil && op.holding.resident.Load() < t.total()
	s.Width, s.Sums, s.Multiplies, s.OwnsZ = int64(r.width()), int64(len(r.sums)), p.multiplies, r.ownsZ()
	s.IsPlainChain = p.chains && len(r.sums) == 0
	switch p.partitions = op.layout.summing; {
	case r.rewrite == gramOfX:
		p.stride, p.partitions = op.cols, op.layout.free
	case !operand.IsEmpty(p.dst):
		p.stride = op.sumStride(p.dst.Cols)
	case len(p.sums) == 0: // so a partition needs no memory
		p.partitions = op.layout.free
	}
	s.Stride, s.Partitions = int64(p.stride), int64(len(p.partitions)-1)
}

// demand returns what the pass needs memory for, and the team that its work would repay.
func (p *pass[T]) demand() (demand, pool.Team) {
	runsUserCode, planTeam := p.f != nil || p.meter.report != nil, pool.Plan
	if runsUserCode || p.ctx != nil {
		planTeam = pool.PlanIsolated
	}
	d := demand{
		shape: &p.shape, isGram: p.rewrite == gramOfX, isMoments: p.rewrite == momentsOfX, fromDisk: p.fromDisk,
		mostThreads: p.op.holding.terms.Load().sizing.threads, endsByItself: !runsUserCode && p.op.settings.team == nil,
	}
	// Each further column of V adds a quarter of the first one's time.
	work := float64(p.op.layout.work * (0.75 + float64(0.25*float64(p.shape.Width))))
	p.blocksAtOnce = int(p.shape.BlocksAtOnce(int64(p.op.settings.maxBlockRows)))
	if d.isGram {
		work = p.shape.GramWork()
	}
	if s := &p.shape; d.isGram && s.Dense && !s.Packed {
		p.blocksAtOnce = int(max(1, tuning.GramUpdates*footprint.GramRows(s.ElementBytes)/max(s.BlockRows, 1)))
	}
	team := planTeam(float64(work * tuning.NanosPerWork))
	d.threads = min(team.Helpers+1, cmp.Or(d.mostThreads, pool.MaxThreads))
	return d, team
}

// restrain gives the pass kernels whose own helpers keep to a followed plan's threads, and whose long products end with
// the context. The caller must call release.
func (p *pass[T]) restrain(mostThreads int) (release func() bool) {
	var stop *atomic.Bool
	if release = neverStarted; p.ctx != nil && p.rewrite == gramOfX {
		flag := new(atomic.Bool)
		stop, release = flag, context.AfterFunc(p.ctx, func() { flag.Store(true) })
	}
	if stop != nil || mostThreads > 0 && mostThreads < pool.Threads() {
		p.k = p.k.Until(stop)
		p.k.MostThreads = mostThreads
	}
	return release
}

func neverStarted() bool { return false }

// adopt takes the schedule that the call was admitted with, and its memory.
func (p *pass[T]) adopt(d *demand) error {
	s := &d.schedule
	if p.schedule = *s; s.Runs > 0 && p.stride == 0 && len(p.sums) == 0 { // nothing is summed, so a run need not end with a partition
		p.schedule.Partitions, p.schedule.Joined = 1, s.Partitions
	}
	if s.IsFine {
		p.partitions = p.op.layout.fine
	}
	p.panels = newPanels(p.op.cols, max(p.width(), p.dst.Cols*min(p.stride, 1)), int(s.Panel))
	rest, err := p.totals.reserve(&p.op.holding.spare, p.op.cols*p.stride, len(p.sums), s)
	if err != nil {
		return err
	}
	p.copyOfV, p.runMemory = memory.As[T](rest[:s.CopyBytes]), rest[s.CopyBytes:]
	// A large matrix that is laid out as slot 0 would be takes its place, which saves copying it.
	dst, isWide := any(&p.dst).(*blas.Matrix[float64])
	if isWide && p.totals.offHeap != nil && p.panels.count == 1 && p.stride > 1 && p.stride == dst.Cols && p.stride == dst.Stride && p.op.settings.team == nil {
		p.totals.inPlace = dst.Data[:p.totals.productLen]
	}
	return nil
}

// partition returns the blocks of one.
func (p *pass[T]) partition(i int) (from, to int) {
	joined := int(p.schedule.Joined)
	return p.partitions[i*joined], p.partitions[min((i+1)*joined, len(p.partitions)-1)]
}

func (p *pass[T]) run(team pool.Team) error {
	ranks := p.op.settings.team
	if err := p.runLocally(team, ranks == nil); err != nil {
		return err
	}
	if ranks != nil {
		if err := p.sumAcross(ranks); err != nil {
			return err
		}
	}
	if p.rewrite == gramOfX {
		dense.MirrorUpper(p.k, p.dst.Rows, p.dst.Data, p.dst.Stride)
	}
	p.meter.finish(p.op.rows)
	return nil
}

// runLocally sums this process's rows into slot 0. If stores is set, it also rounds that into the outputs.
func (p *pass[T]) runLocally(team pool.Team, stores bool) error {
	// The products of a dense X look for helpers of their own, which a crew would keep from them.
	if p.crew.Team = team; !p.shape.Dense && p.rewrite != gramOfX {
		p.crew = team.Keep()
	}
	defer func() {
		p.crew.Dismiss()
		p.crew = pool.Crew{}
	}()
	if _, bands := p.panels.bands(); p.copyOfV != nil {
		pool.RunWith(&copying[T]{p}, bands, p.crewToSweep(len(p.copyOfV), 1))
	}
	count := int(p.schedule.Partitions)
	if count == 0 { // X has no rows
		product, sums := p.totals.slot(0)
		clear(product)
		clear(sums)
		p.merge(1, stores)
	}
	for done := 0; done < count; {
		w := wave[T]{p, done, min(done, 1)}
		size, threads := min(count-done, p.totals.slots-w.firstSlot), team.Helpers+1
		switch {
		case p.schedule.Batch > 0:
			size = 1
			p.inBatches(done, w.firstSlot)
		case p.schedule.Runs > 0:
			size = min(size, int(p.schedule.Runs))
			w.inRuns(size)
		default:
			if size > threads && done+size < count { // or the last round of each wave would leave threads idle
				size -= size % threads
			}
			pool.RunWith(&w, size, p.crew)
		}
		if p.k.Stopped() { // an update was left unfinished
			p.note(p.ctx.Err())
		}
		if err := p.failure.Load(); err != nil {
			return *err
		}
		done += size
		p.merge(w.firstSlot+size, done == count && stores)
	}
	return nil
}

// crewToSweep returns who may share some sweeps over so many elements.
func (p *pass[T]) crewToSweep(elements, sweeps int) pool.Crew {
	return p.crew.Or(dense.Plan(p.k, float64(float64(float64(sweeps)*float64(elements))*tuning.NanosPerMerge)))
}

// note keeps the pass's first error.
func (p *pass[T]) note(err error) {
	if err != nil {
		p.failure.CompareAndSwap(nil, new(err))
	}
}

// mayGoOn is asked before each block.
func (p *pass[T]) mayGoOn() bool {
	if p.ctx != nil {
		p.note(p.ctx.Err())
	}
	return p.failure.Load() == nil
}

func (p *pass[T]) report(blocks blockReader[T], rows int) {
	if p.meter.report != nil {
		blocks.pause()
		p.meter.advance(rows)
	}
}
