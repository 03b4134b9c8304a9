package mmchain

import (
	"context"
	"fmt"
	"hash/crc32"
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"sync"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/ranks"
	"github.com/ballast/ballast/internal/registry"
	"github.com/ballast/ballast/internal/scratch"
	"github.com/ballast/ballast/internal/tuning"
)

// Join is how package mpi, which cannot name the settings, makes an [Option].
func (s *settings) Join(team ranks.Team) { s.team = team }

// buildAcross checks that all ranks use the same backend, builds this rank's part of X, and makes the parts agree on
// the number of columns.
func buildAcross[T blas.Float](ctx context.Context, s settings, how recipe[T]) (built *operator[T], err error) {
	team := s.team
	if err := team.Begin(); err != nil {
		return nil, err
	}
	var op *operator[T]
	defer func() {
		if err = team.End(err); built == nil && op != nil {
			_ = op.Close() // the first fault is the one to report
		}
	}()
	if s.err != nil {
		return nil, s.err
	}
	call := ranks.Named(fmt.Sprintf("building %T", *new(T)), 0)
	if err := team.Agree(call); err != nil {
		return nil, err
	}
	if err := checkBackends(team); err != nil {
		return nil, err
	}
	if err := checkPaths(team, how.path); err != nil {
		return nil, err
	}
	if err := team.Together(ctx, call, func(ctx context.Context) (err error) {
		op, err = how.build(ctx, s)
		return err
	}); err != nil {
		return nil, err
	}
	if err := op.agreeOnColumns(ctx, call, how.streams && !s.hasCols); err != nil {
		return nil, err
	}
	mismatch := op.checkShares(team) // which the other ranks must hear of, since their plans may differ
	if err := team.Together(ctx, call, func(context.Context) error { return mismatch }); err != nil {
		return nil, err
	}
	op.number = team.NextOperator()
	return op, nil
}

// checkBackends refuses ranks that would round differently, since their solvers would drift apart.
func checkBackends(team ranks.Team) error {
	selection := registry.Get()
	all, err := team.Gather(ranks.Rounding(selection.Name, selection.Kernels, runtime.GOARCH))
	if odd, usual := ranks.Odd(all); odd >= 0 {
		return team.Blame(odd, fmt.Errorf("%w: it has %s, but rank %d has %s; use one version of Ballast, and a BALLAST_BACKEND of one kind",
			ranks.ErrBackend, all[odd], usual, all[usual]))
	}
	return err
}

// checkPaths refuses one block file for two ranks: saving would lose a rank's rows, and opening would count them twice.
func checkPaths(team ranks.Team, path string) error {
	if absolute, err := filepath.Abs(path); path != "" && err == nil {
		path = absolute
	}
	all, err := team.Gather(path)
	users := map[string]int{}
	for rank, path := range all {
		if first, used := users[path]; used && path != "" {
			return team.Blame(rank, fmt.Errorf("%w: %s is rank %d's file too, but each rank needs a name of its own", fs.ErrExist, path, first))
		}
		users[path] = rank
	}
	return err
}

// agreeOnColumns widens a part that took its columns from its own rows, and requires the others to be equally wide.
func (op *operator[T]) agreeOnColumns(ctx context.Context, call ranks.Call, mayWiden bool) error {
	team := op.settings.team
	gather := func() (cols []int, err error) {
		texts, err := team.Gather(strconv.Itoa(op.cols))
		for _, text := range texts {
			n, _ := strconv.Atoi(text) // it is Itoa's
			cols = append(cols, n)
		}
		return cols, err
	}
	cols, err := gather()
	if err != nil {
		return err
	}
	if err := team.Together(ctx, call, func(ctx context.Context) error {
		if most := slices.Max(cols); mayWiden && op.cols < most {
			return op.widen(ctx, most)
		}
		return nil
	}); err != nil {
		return err
	}
	cols, err = gather()
	if odd, usual := ranks.Odd(cols); odd >= 0 {
		return team.Blame(odd, fmt.Errorf("%w: its X has %d columns, but that of rank %d has %d", ErrShape, cols[odd], usual, cols[usual]))
	}
	return err
}

// widen gives a packed X more columns, whose vectors and accumulators may push blocks to disk.
func (op *operator[T]) widen(ctx context.Context, cols int) error {
	next := *op.holding.terms.Load()
	next.problem.X.Cols = int64(cols)
	if err := op.holding.change(ctx, next, fewerThreads); err != nil {
		return fmt.Errorf("with the %d columns of the widest rank, %w", cols, err)
	}
	op.store.Cols = cols
	op.adoptStore()
	return nil
}

// together runs work that involves no other rank, but whose failure they must share. path is the file that it writes.
func (op *operator[T]) together(ctx context.Context, name, path string, work func(context.Context) error) (err error) {
	team := op.settings.team
	if team == nil {
		return work(ctx)
	}
	if err := team.Begin(); err != nil {
		return err
	}
	defer func() { err = team.End(err) }()
	call := ranks.Named(name, op.number)
	if err := team.Agree(call); err != nil {
		return err
	}
	if err := checkPaths(team, path); err != nil {
		return err
	}
	return team.Together(ctx, call, work)
}

var castagnoli = sync.OnceValue(func() *crc32.Table { return crc32.MakeTable(crc32.Castagnoli) })

// sumAcross adds up slot 0 of all ranks, and rounds that into the outputs. How a slot is stored depends on the rank's
// own part of X, so the ranks exchange bands of plain rows. The sums go with the last band.
func (p *pass[T]) sumAcross(team ranks.Team) error {
	width := min(p.stride, p.dst.Cols)
	call := ranks.Named(p.name, p.op.number)
	call.Width, call.ProductWidth, call.Sums = int64(p.width()), int64(width), int64(len(p.sums))
	if p.multiplies {
		call.Checksum = int64(checksum(p.v))
	}
	if err := team.Agree(call); err != nil {
		return err
	}
	_, sums := p.totals.slot(0)
	height, bands := p.panels.bands()
	for band := 0; width > 0 && band < bands; band++ {
		rows, extra := rowRange{band * height, min((band+1)*height, p.dst.Rows)}, sums[:0]
		if band == bands-1 && len(sums) <= tuning.PanelElements/2 {
			extra, sums = sums, nil
		}
		if err := p.sumBand(team, rows, extra); err != nil {
			return err
		}
	}
	err := team.Sum(sums)
	copy(p.sums, sums)
	return err
}

// sumBand is sumAcross for some rows of the product, and for all or none of the sums.
func (p *pass[T]) sumBand(team ranks.Team, rows rowRange, sums []float64) error {
	n := (rows.to - rows.from) * p.dst.Cols
	plain := blas.Matrix[float64]{Rows: rows.to - rows.from, Cols: p.dst.Cols, Stride: p.dst.Cols, Data: scratch.Get[float64](n + len(sums))}
	defer scratch.Put(plain.Data)
	for i := range p.panels.count {
		copyRows(registry.Kernels[float64](), panelIn(&p.panels, plain, i), p.bandOfSlot(0, i, rows))
	}
	copy(plain.Data[n:], sums)
	if err := team.Sum(plain.Data); err != nil {
		return err
	}
	round(rowsOf(p.dst, rows), plain)
	copy(p.sums, plain.Data[n:])
	return nil
}

func checksum[T blas.Float](m blas.Matrix[T]) (sum uint32) {
	if m.Stride == m.Cols {
		return crc32.Checksum(memory.BytesOf(m.Data[:m.Rows*m.Cols]), castagnoli())
	}
	for i := range m.Rows {
		sum = crc32.Update(sum, castagnoli(), memory.BytesOf(m.Row(i)))
	}
	return sum
}
