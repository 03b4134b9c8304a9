package mmchain

import (
	"errors"
	"io/fs"
	"math/rand/v2"
	"slices"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/internal/footprint"
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/timing"
	"github.com/ballast/ballast/internal/tuning"
	"github.com/ballast/ballast/mmchain/plan"
)

// These are Calibrate's measurements. The first half of the arena holds constants, and results go to the end of the second.

func (c *calibration) probeMemory() {
	pattern := slices.Repeat([]float64{0.5}, 1<<10)
	fill := func(x []float64) {
		for part := range slices.Chunk(x, len(pattern)) {
			copy(part, pattern)
		}
	}
	fill(c.arena)
	const newBytes = 16 << 20
	c.direct(timing.NewByte, float64(c.time(3, func() error {
		block, err := memory.NewBlock(newBytes)
		if err != nil {
			return err
		}
		fill(memory.As[float64](block.Bytes))
		return block.Free()
	})/newBytes))
}

// direct records a cost that needs no model.
func (c *calibration) direct(cost timing.Cost, nanos float64) {
	c.record(cost, nanos, func() float64 { return c.table.Get(cost) })
}

func (c *calibration) probeDense() {
	probe := func(cost timing.Cost, threads, elements, cols, width int) {
		x := c.fromDense(threads, elements/cols, cols)
		defer x.close()
		c.pass(cost, x, width, 3)
	}
	const long = arenaLength - 1<<20 // which leaves room for dst
	probe(timing.MemoryByte, 1, long, 300, 1)
	probe(timing.DenseRow, 1, 1<<20, 10, 1)
	probe(timing.Flop, 1, 1<<20, 400, 64)
	probe(timing.SharedByte, pool.Threads(), long, 300, 1)
	if last := len(c.measurements) - 1; c.err == nil {
		nanos := c.measurements[last].nanos
		c.measurements = c.measurements[:last]
		c.direct(timing.SharedByte, nanos/(8*long))
	}
}

// randomCSR returns a matrix of about so many entries, with from 1 to 2·perRow − 1 in a row. Each falls at random in its own
// share of the columns, so they need no sorting.
func (c *calibration) randomCSR(entries, perRow, cols int) (x *sparse.CSR[float64]) {
	if c.err != nil {
		return nil
	}
	rows, random := entries/perRow, rand.NewPCG(1, 2)
	rowPtr, index := make([]int64, rows+1), make([]int32, 0, entries+entries/16)
	for i := range rows {
		length := 1 + int(random.Uint64()>>32*uint64(2*perRow-1)>>32)
		share, bits := uint64(cols/length), random.Uint64()
		for e := range uint64(length) {
			bits = bits*6364136223846793005 + 1442695040888963407 // Knuth's step, which is cheaper than another number
			index = append(index, int32(e*share+bits>>32*share>>32))
		}
		rowPtr[i+1] = int64(len(index))
	}
	x, c.err = sparse.NewCSR(rows, cols, rowPtr, index, c.arena[:len(index)])
	return x
}

func (c *calibration) probeSparse() {
	const cols = 500
	long, short := c.randomCSR(3<<20, 12, cols), c.randomCSR(1<<19, 2, cols)
	x := c.fromCSR(1, long)
	c.pass(timing.CSREntry, x, 1, 3)
	x.close()

	x = c.building(timing.IndexedRow, true, func() subject { return c.fromCSR(1, short) })
	c.pass(timing.CSRRow, x, 1, 5)
	x.close()

	x = c.building(timing.PackingWork, true, func() subject { return c.fromCSR(1, long, Packed()) })
	c.pass(timing.PackedEntry, x, 1, 5)
	c.pass(timing.WideEntry, x, 4, 3)
	c.pass(timing.WideColumn, x, tuning.WidePanel, 3)
	x.close()

	x = c.fromCSR(1, short, Packed())
	c.pass(timing.PackedRow, x, 1, 5)
	x.close()
}

// probeDisk streams the same rows into memory, and onto the disk.
func (c *calibration) probeDisk() {
	matrix := c.randomCSR(1<<20, 10, 500)
	stream := func(strategy plan.Strategy) subject {
		return c.build(1, func(s settings) (*operator[float64], error) {
			s.strategy = strategy
			return buildFromRows(c.ctx, s, func(yield func(sparse.Vector[float64], error) bool) {
				rows, _ := matrix.Dims()
				for i := 0; i < rows && yield(matrix.Row(i), nil); i++ {
				}
			})
		})
	}
	x := c.building(timing.StagingWork, false, func() subject { return stream(plan.InMemory) })
	if x.close(); c.err != nil {
		return
	}
	x = c.building(timing.WrittenByte, false, func() subject { return stream(plan.OnDisk) })
	defer x.close()
	if _, isFile := errors.AsType[*fs.PathError](c.err); isFile || errors.Is(c.err, ErrSpillInMemory) {
		c.err = nil
		return
	}
	c.pass(timing.DiskByte, x, 1, 3)
	c.hasDisk = true
}

// probeMisses takes chains whose V and accumulator together have the sizes at which the model knows a miss.
// The smallest also shows what further threads add.
func (c *calibration) probeMisses() {
	const width = tuning.WidePanel
	for cost := timing.Miss1M; cost <= timing.Miss192M; cost++ {
		// The largest stays clear of the matrix's values. Few entries keep the pass from going by panels.
		cols, entries := min(timing.MissSize(cost), 8*(arenaLength-2<<20))/(2*8*width), 1<<20
		if cost == timing.Miss1M {
			entries *= 2
		} else if cost >= timing.Miss16M {
			entries = min(tuning.LeastRunEntries*cols*7/8, 1<<19)
		}
		matrix := c.randomCSR(entries, 16, cols)
		x := c.fromCSR(1, matrix, Packed())
		c.pass(cost, x, width, 5)
		if x.close(); cost == timing.Miss1M && pool.Threads() > 1 {
			x = c.fromCSR(pool.Threads(), matrix, Packed())
			c.pass(timing.ThreadShare, x, width, 7)
			x.close()
		}
	}
	matrix := c.randomCSR(3<<19, 10, 400_000) // with too few entries in a column for pairs
	x := c.fromCSR(1, matrix)
	c.pass(timing.CSRMiss, x, 1, 3)
	x.close()
	x = c.fromCSR(1, matrix, Packed())
	c.pass(timing.PackedMiss, x, 1, 3)
	x.close()
}

// probeProducts measures the sparse Gram matrix, and a sparse × sparse product.
func (c *calibration) probeProducts() {
	const order = 250
	x := c.fromCSR(1, c.randomCSR(1<<18, 10, order), Packed())
	defer x.close()
	dst := blas.Matrix[float64]{Rows: order, Cols: order, Stride: order, Data: c.arena[len(c.arena)-order*order:]}
	nanos := c.time(3, func() error { return x.Gram(c.ctx, dst, nil) })
	if c.err != nil {
		return
	}
	call := x.call(1)
	call.IsGram, call.Partitions = true, footprint.Partitions(tuning.MostPartitions, int64(len(x.layout.blocks)-1))
	c.record(timing.GramPair, nanos, func() float64 { return c.table.Pass(call) })

	const side, perRow = 5000, 8
	a := c.randomCSR(side*perRow, perRow, side)
	nanos = c.time(2, func() error {
		_, err := sparse.Mul(a, a)
		return err
	})
	c.record(timing.SparseTerm, nanos, func() float64 {
		return c.table.Shared(c.table.SparseProduct(side*perRow*perRow, side, side*perRow, 0), int64(pool.Threads()))
	})
}
