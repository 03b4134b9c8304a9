package mmchain

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/internal/account"
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/registry"
	"github.com/ballast/ballast/internal/timing"
	"github.com/ballast/ballast/mmchain/budget"
	"github.com/ballast/ballast/mmchain/plan"
)

// Calibrate measures this machine, its backend and its thread count for package plan, in about a second. The rates round-trip
// through JSON, so the planner can run elsewhere. They are only as good as the machine is idle.
//
// It times real operators on generated data, for which it reserves 320 MiB from the default root, and spills 10 MB to the default
// directory. The disk's rate is that of the page cache. If nothing can be spilled there, that rate is zero.
func Calibrate(ctx context.Context) (_ plan.Rates, err error) {
	defer nameError(&err)
	registry.Get() // selecting reads BALLAST_THREADS
	reserved := account.Brief(nil)
	defer reserved.Close()
	if err := ctx.Err(); err != nil {
		return plan.Rates{}, err
	}
	if err := reserved.Await(ctx, calibrationBytes); err != nil {
		return plan.Rates{}, fmt.Errorf("calibrating: %w", err)
	}
	block, err := memory.NewBlock(8 * arenaLength)
	if err != nil {
		return plan.Rates{}, fmt.Errorf("calibrating: %w", err)
	}
	defer func() { _ = block.Free() }() // unmapping a whole mapping cannot fail
	c := calibration{ctx: ctx, arena: memory.As[float64](block.Bytes)}
	for _, probe := range []func(){c.probeMemory, c.probeDense, c.probeSparse, c.probeDisk, c.probeMisses, c.probeProducts} {
		if probe(); c.err != nil {
			return plan.Rates{}, fmt.Errorf("calibrating: %w", c.err)
		}
	}
	return c.rates(), nil
}

const (
	// arenaLength is the float64s that serve as dense matrices and vectors: more than any cache should hold.
	arenaLength      = 24 << 20
	calibrationBytes = 320 << 20
)

// calibration collects measurements. After its first error, its methods do nothing.
type calibration struct {
	ctx          context.Context
	err          error
	arena        []float64
	table        timing.Table
	measurements []measurement
	hasDisk      bool
}

// measurement is a time that mostly one cost decides, and the model's prediction of it.
type measurement struct {
	cost    timing.Cost
	nanos   float64
	predict func() float64
}

// rates fits each cost to its measurement. Predictions depend on other costs too, so that is repeated until all have settled.
func (c *calibration) rates() plan.Rates {
	const rounds = 12
	for range rounds {
		for _, m := range c.measurements {
			c.table.Fit(m.cost, m.nanos, m.predict)
		}
	}
	t := &c.table
	threads := 1 + float64(pool.Threads()-1)/max(1, t.Get(timing.ThreadShare))
	perSecond := func(nanos float64) float64 { return math.Round(1e9 / nanos) }
	r := plan.Rates{MemoryBytes: perSecond(t.Get(timing.SharedByte)), Flops: perSecond(t.Get(timing.Flop) / threads), Timings: plan.Timings(*t)}
	if c.hasDisk {
		r.DiskBytes = perSecond(t.Get(timing.DiskByte) / threads)
	}
	return r
}

// time returns the median nanoseconds of so many calls, or the lesser of two.
func (c *calibration) time(calls int, call func() error) float64 {
	nanos := make([]float64, calls)
	for i := 0; i < calls && c.err == nil; i++ {
		start := time.Now()
		c.err = call()
		nanos[i] = float64(time.Since(start))
	}
	slices.Sort(nanos)
	return nanos[(calls-1)/2]
}

func (c *calibration) record(cost timing.Cost, nanos float64, predict func() float64) {
	c.measurements = append(c.measurements, measurement{cost, nanos, predict})
}

// subject is an operator under test.
type subject struct {
	*operator[float64]
	buildNanos float64
}

// build times a constructor, on so many threads. Calibrate has reserved for its operator, which the caller must close.
func (c *calibration) build(threads int, construct func(settings) (*operator[float64], error), options ...Option) (s subject) {
	given := constructorSettings(append(options, Budget(budget.New("calibration", budget.Unlimited)))...)
	given.threads = threads
	s.buildNanos = c.time(1, func() (err error) {
		s.operator, err = construct(given)
		return err
	})
	return s
}

func (s subject) close() {
	if s.operator != nil {
		_ = s.Close() // it has nothing to lose
	}
}

// call describes the operator's pass to the model, as package plan would.
func (s subject) call(width int) *timing.Call {
	t, p := s.holding.terms.Load(), s.Plan()
	c := &timing.Call{Pass: t.shape(), Bytes: t.total(), DiskBytes: p.DiskBytes, Threads: int64(s.settings.threads), Room: t.callRoom}
	c.Width, c.Stride, c.Partitions = int64(width), int64(s.sumStride(width)), int64(len(s.layout.summing)-1)
	c.Multiplies, c.OwnsZ, c.IsPlainChain = true, true, width == 1
	return c
}

// pass measures a cost by a chain of the given width: XtwXv, or Apply with an f. V and dst are the two ends of the arena.
func (c *calibration) pass(cost timing.Cost, s subject, width, calls int) {
	if c.err != nil {
		return
	}
	n := s.cols * width
	v := blas.Matrix[float64]{Rows: s.cols, Cols: width, Stride: width, Data: c.arena[len(c.arena)/2-n:][:n]}
	dst := blas.Matrix[float64]{Rows: s.cols, Cols: width, Stride: width, Data: c.arena[len(c.arena)-n:]}
	chain := func() error { return s.chain(c.ctx, "XtwXv", weighRows, dst.Data, v.Data, c.arena[:s.rows]) }
	if width > 1 {
		chain = func() error {
			return s.Apply(c.ctx, dst, v, nil, func(int, blas.Matrix[float64], []float64) error { return nil })
		}
	}
	nanos := c.time(calls, chain)
	call := s.call(width)
	c.record(cost, nanos, func() float64 { return c.table.Pass(call) })
}

// building measures a cost by the time that an operator takes to build, on all threads. It returns the operator.
func (c *calibration) building(cost timing.Cost, fromCSR bool, build func() subject) subject {
	s := build()
	nanos := s.buildNanos
	for range 2 { // the time to get memory from the system varies widely
		s.close()
		s = build()
		nanos = min(nanos, s.buildNanos)
	}
	if c.err == nil {
		call := s.call(1)
		call.Threads = int64(pool.Threads())
		c.record(cost, nanos, func() float64 { return c.table.Build(call, fromCSR) })
	}
	return s
}

func (c *calibration) fromDense(threads, rows, cols int) subject {
	x := blas.Matrix[float64]{Rows: rows, Cols: cols, Stride: cols, Data: c.arena}
	return c.build(threads, func(s settings) (*operator[float64], error) { return fromDense(c.ctx, s, x) })
}

func (c *calibration) fromCSR(threads int, x *sparse.CSR[float64], options ...Option) subject {
	return c.build(threads, func(s settings) (*operator[float64], error) { return fromCSR(c.ctx, s, x) }, options...)
}
