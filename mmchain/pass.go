package mmchain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/footprint"
	"github.com/ballast/ballast/internal/kernel"
	"github.com/ballast/ballast/internal/ledger"
	"github.com/ballast/ballast/internal/operand"
	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/registry"
	"github.com/ballast/ballast/internal/scalar"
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
	partitions []int
	multiplies bool
	chains     bool // one kernel may be able to do both products
	stride     int  // of a row of the accumulators, or zero if there is no Xᵀ half
	totals     totals
	meter      meter
	failure    atomic.Pointer[error]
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
	d.isAlone = isAlone
	if loan, err = h.admit(ctx, &d); err != nil {
		return false, nameMemoryError(ctx, err)
	}
	if err = h.use(ctx); err == nil {
		err = p.totals.reserve(&h.spare, p.dst.Rows*p.stride, &d)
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
	p.multiplies, p.chains = r.rewrite != loadRows && r.rewrite != squareX && r.v.Cols > 0, r.isPlainChain()
	p.meter.report, p.meter.stage, p.meter.total = op.settings.progress, Passing, op.rows
	if ctx.Done() != nil {
		p.ctx = ctx
	}
	if !operand.IsEmpty(p.dst) {
		p.stride = op.sumStride(p.dst.Cols)
	}
	if p.partitions = op.layout.summing; p.stride == 0 && len(p.sums) == 0 {
		p.partitions = op.layout.free
	}
}

// demand returns what the pass needs memory for, and the team that its work would repay.
func (p *pass[T]) demand() (demand, pool.Team) {
	runsUserCode, planTeam := p.f != nil || p.meter.report != nil, pool.Plan
	if runsUserCode || p.ctx != nil {
		planTeam = pool.PlanIsolated
	}
	slowdown := 0.75 + float64(0.25*float64(p.v.Cols)) // each further column of V adds a quarter of the first one's time
	team := planTeam(float64(p.op.layout.work * tuning.NanosPerWork * slowdown))
	return demand{
		width: p.v.Cols, sums: len(p.sums), threads: team.Helpers + 1, elementBytes: int64(scalar.Size[T]()),
		slotLength: footprint.SlotLength(int64(p.dst.Rows), int64(p.stride), int64(len(p.sums))), partitions: int64(len(p.partitions) - 1),
		endsByItself: !runsUserCode && p.op.settings.team == nil,
	}, team
}

func (p *pass[T]) run(team pool.Team) (err error) {
	count, stride := len(p.partitions)-1, p.stride
	for done := 0; done < count; {
		w := wave[T]{p, done, min(done, 1)}
		size := min(count-done, p.totals.slots-w.firstSlot)
		pool.Run(&w, size, team)
		if err := p.failure.Load(); err != nil {
			return *err
		}
		p.totals.merge(w.firstSlot + size)
		done += size
	}
	if count == 0 { // X has no rows
		clear(p.totals.data[:p.totals.gap])
	}
	if team := p.op.settings.team; team != nil {
		if stride, err = p.sumAcross(team, stride); err != nil {
			return err
		}
	}
	p.store(stride)
	p.meter.finish(p.op.rows)
	return nil
}

// store rounds the totals into the outputs.
func (p *pass[T]) store(stride int) {
	product, sums := p.totals.slot(0)
	copy(p.sums, sums)
	if stride == 0 {
		return
	}
	for i := range p.dst.Rows {
		for j, total := range product[i*stride:][:p.dst.Cols] {
			p.dst.Data[i*p.dst.Stride+j] = T(total)
		}
	}
}
