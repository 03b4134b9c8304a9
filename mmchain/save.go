package mmchain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/ballast/ballast/internal/blockfile"
	"github.com/ballast/ballast/internal/diskfile"
	"github.com/ballast/ballast/internal/footprint"
	"github.com/ballast/ballast/internal/ledger"
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/packed"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/mmchain/plan"
)

// Save writes X to a block file for [Open], with named vectors that have an element for each row, such as labels.
// vectors may be nil, and a name may have up to 255 bytes. A borrowed X is packed as it is written, for which Save
// reserves a block's memory beyond the plan.
//
// It writes a temporary file beside path, syncs it, and renames it, so whatever happens, path is either as it was or
// the whole new file. A killed process leaves the temporary file behind. Save counts as one of [MaxCalls].
//
// Windows cannot replace a file that is open, as one from [Open] is until Close. There, Save to such a path fails before
// it writes anything, with an error that matches [os.ErrPermission].
func (op *Operator[T]) Save(ctx context.Context, path string, vectors map[string][]T) error {
	if !op.isBuilt() {
		return errNotBuilt
	}
	return op.engine.Save(ctx, path, vectors)
}

func (op *operator[T]) Save(ctx context.Context, path string, vectors map[string][]T) error {
	return op.together(ctx, "Save", path, func(ctx context.Context) error { return op.save(ctx, path, vectors) })
}

func (op *operator[T]) save(ctx context.Context, path string, vectors map[string][]T) (err error) {
	names := slices.Sorted(maps.Keys(vectors))
	for _, name := range names {
		if err := op.checkPerRow(fmt.Sprintf("the vector %q", name), vectors[name]); err != nil {
			return err
		}
	}
	defer nameError(&err)
	if len(names) > blockfile.MostVectors || slices.ContainsFunc(names, func(name string) bool { return len(name) > blockfile.MostNameBytes }) {
		return fmt.Errorf("%w: a file holds at most %d, of at most %d bytes", ErrName, blockfile.MostVectors, blockfile.MostNameBytes)
	}
	if !op.enter() {
		return ErrClosed
	}
	defer op.leave()
	if err := op.takeTurn(ctx); err != nil {
		return err
	}
	defer op.turns.Release(1)

	saved := &meter{report: op.settings.progress, stage: Saving, total: op.rows}
	if err := diskfile.Replace(path, func(w io.Writer) error { return op.write(ctx, w, names, vectors, saved) }); err != nil {
		return fmt.Errorf("saving %s: %w", path, err)
	}
	saved.finish(op.rows)
	return nil
}

func (op *operator[T]) write(ctx context.Context, w io.Writer, names []string, vectors map[string][]T, saved *meter) error {
	file, err := blockfile.NewWriter(w)
	if err != nil {
		return err
	}
	err = op.eachPackedBlock(ctx, saved, func(block []byte) error {
		h := packed.HeaderOf(block)
		size := h.Size(scalar.Size[T]())
		return file.Block(block, h.Height, h.Entries, size.Values, size.Indices)
	})
	if err != nil {
		return err
	}
	for _, name := range names {
		if err := file.Vector(ctx, name, memory.BytesOf(vectors[name])); err != nil {
			return err
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return file.Finish(op.cols, scalar.Size[T]())
}

func (op *operator[T]) eachPackedBlock(ctx context.Context, saved *meter, use func(block []byte) error) error {
	if op.store == nil {
		return op.packBorrowed(ctx, saved, use)
	}
	if h := op.holding; !h.account.HasBudget() {
		bytes := footprint.WriteBytes + h.terms.Load().problem.Census.BlockBytes
		loan, err := ledger.Borrow(ctx, bytes, false, ledger.RunningJobs)
		if err != nil {
			return h.account.Explain(err, bytes)
		}
		defer loan.Return()
	}
	reader := op.store.Reader()
	defer reader.Close()
	for i := range op.store.Blocks() {
		if err := ctx.Err(); err != nil {
			return err
		}
		block, err := reader.Bytes(i)
		if err == nil {
			err = use(block)
		}
		if err != nil {
			return err
		}
		reader.Pause()
		saved.advance(op.store.FirstRows[i+1] - op.store.FirstRows[i])
	}
	return nil
}

func (op *operator[T]) packBorrowed(ctx context.Context, saved *meter, use func(block []byte) error) (err error) {
	var buffers memory.Spares
	var reserved int64
	reserve := func(bytes int64) error {
		h := op.holding
		h.changing.Lock()
		defer h.changing.Unlock()
		next := *h.terms.Load()
		next.saving += bytes - reserved
		err := h.change(ctx, next, moveBlocks)
		if err == nil {
			reserved = bytes
		}
		return err
	}
	defer func() { err = errors.Join(err, buffers.Free(), reserve(0)) }()

	x := op.Plan().Problem
	staging := footprint.Staging(x.X.NonZeros, int64(scalar.Size[T]()))
	if x.Source == plan.Dense {
		staging += 4 * x.X.Cols // the indices of a row
	}
	if err := reserve(staging); err != nil {
		return err
	}
	encode := func(d *packed.Draft[T]) error {
		if bytes := staging + d.Bytes(); bytes > reserved {
			if err := reserve(bytes); err != nil {
				return err
			}
		}
		buffer, err := buffers.Take(int(d.Bytes()))
		if err != nil {
			return err
		}
		defer buffers.Put(buffer)
		if err := d.Encode(buffer.Bytes[:d.Bytes()]); err != nil {
			return err
		}
		saved.advance(int(d.Height))
		return use(buffer.Bytes[:d.Bytes()])
	}
	return op.cutBorrowed(ctx, op.cols, op.settings.maxBlockRows, func(drafts []packed.Draft[T]) (err error) {
		for i := 0; i < len(drafts) && err == nil; i++ {
			err = cmp.Or(encode(&drafts[i]), ctx.Err())
		}
		return err
	})
}
