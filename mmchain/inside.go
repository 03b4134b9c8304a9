package mmchain

import (
	"context"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/footprint"
	"github.com/ballast/ballast/internal/inside"
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/ranks"
)

// This file implements [inside.Operator], for packages solve and glm.

func init() {
	inside.Unwrap = func(exported any) (any, error) {
		if op, ok := exported.(*Operator[float32]); ok && op.isBuilt() {
			return op.engine, nil
		}
		if op, ok := exported.(*Operator[float64]); ok && op.isBuilt() {
			return op.engine, nil
		}
		return nil, errNotBuilt
	}
}

var _ inside.Operator[float64] = (*operator[float64])(nil)

// leased is what running solvers have added to a plan.
type leased struct {
	solvers                     int
	bytesPerRow, bytesPerColumn int64
}

// widest is what a plan allowed its calls before the first of those solvers.
type widest struct {
	rightColumns, sums, threads int
	gram                        bool
}

func (op *operator[T]) Lease(ctx context.Context, needs inside.Needs) (work *inside.Workspace, err error) {
	defer func() {
		if err != nil && work != nil { // on another rank
			work.Close(&err)
			work = nil
		}
	}()
	err = op.together(ctx, "Lease", "", func(ctx context.Context) (err error) {
		defer nameError(&err)
		work, err = op.lease(ctx, needs)
		return err
	})
	return work, err
}

func (op *operator[T]) lease(ctx context.Context, needs inside.Needs) (*inside.Workspace, error) {
	others := max(0, footprint.Sum(needs.Workspace, needs.Heap)-footprint.Product(needs.PerRow, int64(op.rows)))
	perColumn := footprint.CeilDiv(others, int64(max(op.cols, 1)))
	err := op.amend(ctx, func(t *terms) {
		p := &t.problem
		if t.leased.solvers == 0 {
			t.unleased = widest{p.RightColumns, p.Sums, p.Threads, p.Gram}
		}
		t.leased = leased{t.leased.solvers + 1, footprint.Sum(t.leased.bytesPerRow, needs.PerRow), footprint.Sum(t.leased.bytesPerColumn, perColumn)}
		p.RightColumns, p.Sums, p.Gram = max(p.RightColumns, needs.Width), max(p.Sums, needs.Sums), p.Gram || needs.Gram
	})
	if err != nil {
		return nil, err
	}
	return inside.NewWorkspace(needs.Workspace, func() error {
		if !op.enter() { // Close has released everything
			return nil
		}
		defer op.leave()
		defer op.holding.pushedOut.Store(true) // so that the next pass brings blocks back
		return op.amendEntered(context.WithoutCancel(ctx), func(t *terms) {
			t.leased = leased{t.leased.solvers - 1, t.leased.bytesPerRow - needs.PerRow, t.leased.bytesPerColumn - perColumn}
			if p, old := &t.problem, &t.unleased; t.leased.solvers == 0 {
				p.RightColumns, p.Sums = max(old.rightColumns, t.sizing.rightColumns), max(old.sums, t.sizing.sums)
				p.Gram, p.Threads = old.gram && p.Gram, max(p.Threads, old.threads)
			}
		})
	})
}

// amend changes the terms while no call runs.
func (op *operator[T]) amend(ctx context.Context, change func(*terms)) error {
	if !op.enter() {
		return ErrClosed
	}
	defer op.leave()
	return op.amendEntered(ctx, change)
}

func (op *operator[T]) amendEntered(ctx context.Context, change func(*terms)) error {
	return op.alone(ctx, func() error {
		h := op.holding
		h.changing.Lock()
		defer h.changing.Unlock()
		next := *h.terms.Load()
		change(&next)
		next.countVectors()
		if h.kept.Store(0); h.spare.Bytes() > 0 { // they may be larger than the new plan's
			if err := h.spare.Free(); err != nil {
				return err
			}
		}
		return h.change(ctx, next, fewerThreads)
	})
}

// confer runs an exchange with the other ranks, once all have come to the same one.
func (op *operator[T]) confer(ctx context.Context, name string, count int, exchange func(ranks.Team) error) (err error) {
	team := op.settings.team
	if err := team.Begin(); err != nil {
		return err
	}
	defer func() { err = team.End(err) }()
	call := ranks.Named(name, op.number)
	call.Sums = int64(count)
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := team.Agree(call); err != nil {
		return err
	}
	return exchange(team)
}

func (op *operator[T]) Agree(ctx context.Context, fault error) error {
	if op.settings.team == nil {
		return fault
	}
	return op.together(ctx, "Agree", "", func(context.Context) error { return fault })
}

func (op *operator[T]) Sum(ctx context.Context, values []float64) error {
	if op.settings.team == nil {
		return nil
	}
	return op.confer(ctx, "Sum", len(values), func(team ranks.Team) error { return team.Sum(values) })
}

func (op *operator[T]) Gather(ctx context.Context, values []float64) (all [][]float64, err error) {
	if op.settings.team == nil {
		return [][]float64{values}, nil
	}
	err = op.confer(ctx, "Gather", 0, func(team ranks.Team) error {
		texts, err := team.Gather(string(memory.BytesOf(values)))
		for _, text := range texts {
			all = append(all, make([]float64, len(text)/8))
			copy(memory.BytesOf(all[len(all)-1]), text)
		}
		return err
	})
	return all, err
}

func (op *operator[T]) Whole(ctx context.Context) (rows, entries, firstRow int64, err error) {
	own, rank := op.holding.terms.Load().problem.X, 0
	if team := op.settings.team; team != nil {
		rank = team.Rank()
	}
	all, err := op.Gather(ctx, []float64{float64(own.Rows), float64(own.NonZeros)})
	for i, share := range all {
		if i == rank {
			firstRow = rows
		}
		rows, entries = rows+int64(share[0]), entries+int64(share[1])
	}
	return rows, entries, firstRow, err
}

func (op *operator[T]) Moments(ctx context.Context, sums []float64, w []T) error {
	return op.run(ctx, &request[T]{name: "Moments", rewrite: momentsOfX, perRow: column(w), sums: sums}, nil)
}

func (op *operator[T]) Deviations(ctx context.Context, sums, centres []float64) error {
	return op.run(ctx, &request[T]{name: "Deviations", rewrite: momentsOfX, centres: centres, sums: sums}, nil)
}

func (op *operator[T]) SampledGram(ctx context.Context, dst blas.Matrix[T], sums []float64, w []T, oneIn int) error {
	return op.run(ctx, &request[T]{name: "Gram", rewrite: gramOfX, dst: dst, perRow: column(w), sums: sums, skipped: oneIn - 1}, nil)
}
