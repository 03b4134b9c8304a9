package mmchain

import (
	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/footprint"
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/packed"
	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/rowblock"
	"github.com/ballast/ballast/internal/scalar"
	"github.com/ballast/ballast/internal/span"
)

// This file is the pass for a V that outgrows the cache. A block uses each row of V once or not at all, so a block at a time
// would fetch every row from main memory. Here one panel of V serves a long run of blocks before the next is touched.
// Then f rewrites the run's rows, and the accumulator takes them a panel at a time too.
//
// Every element adds the same terms in the same order as in wave.go, so the length of a run changes no bit.

// run is the part of one partition that is in hand.
type run[T blas.Float] struct {
	from, to, end int // the blocks in hand, and the end of the partition
	isFirst       bool
	slot          int

	memory []byte // holds the rest
	z      []T
	sums   []float64 // of each block
	shelf  packed.Shelf
}

// stage is one of the jobs that the threads do in turn on a wave's runs.
type stage int

const (
	reading stage = iota
	multiplying
	rewriting
	accumulating
)

// staging is the job for one stage. A piece is one of the parts of a run's blocks, against one of the panels.
type staging[T blas.Float] struct {
	*pass[T]
	stage           stage
	parts, inPanels int
}

// inRuns passes over so many of a wave's partitions, which advance together.
func (w *wave[T]) inRuns(partitions int) {
	w.runs = make([]run[T], partitions)
	runs, runBytes := w.runs, int(w.schedule.RunBytes)
	for i := range runs {
		r := &runs[i]
		r.to, r.end = w.partition(w.firstPartition + i)
		r.slot, r.isFirst, r.memory = w.firstSlot+i, true, w.runMemory[i*runBytes:][:runBytes:runBytes]
		_, sums := w.totals.slot(r.slot)
		clear(sums)
	}
	job, parts := &staging[T]{pass: w.pass}, w.crew.Helpers/partitions+1
	do := func(isNeeded bool, s stage, parts, panels int) {
		if job.stage, job.parts, job.inPanels = s, parts, panels; isNeeded && w.failure.Load() == nil {
			pool.RunWith(job, partitions*parts*panels, w.crew)
		}
	}
	const partsOfRewrite = 4 // for each thread, since f's time may be uneven
	for w.failure.Load() == nil && w.advance(runs) {
		do(w.fromDisk, reading, parts, 1)
		do(w.multiplies, multiplying, parts, w.panels.count)
		do(w.f != nil || w.meter.report != nil || w.rewrite != keepRows && w.ownsZ(), rewriting, partsOfRewrite*parts, 1)
		do(w.stride > 0, accumulating, 1, w.panels.count)
		for i := range runs {
			_, sums := w.totals.slot(runs[i].slot)
			for j, term := range runs[i].sums {
				sums[j%len(sums)] += term
			}
			runs[i].isFirst = false
		}
	}
}

// advance gives each run the next blocks of its partition, as many as its memory holds. It reports whether any has one.
func (p *pass[T]) advance(runs []run[T]) (more bool) {
	rowBytes, firstRows := 0, p.op.layout.blocks
	if p.ownsZ() {
		rowBytes = p.panels.cols * scalar.Size[T]()
	}
	for i := range runs {
		r, room := &runs[i], len(runs[i].memory)-footprint.RunPadding
		for r.from = r.to; r.to < r.end; r.to++ {
			if room -= (firstRows[r.to+1]-firstRows[r.to])*rowBytes + 8*len(p.sums); p.fromDisk {
				room -= int(p.op.store.BlockBytes(r.to))
			}
			if room < 0 && r.to > r.from { // the padding is for the first block too
				break
			}
		}
		zBytes, sumsBytes := (firstRows[r.to]-firstRows[r.from])*rowBytes, 8*len(p.sums)*(r.to-r.from)
		rest := r.memory[footprint.RoundUp(int64(zBytes), 8):]
		r.z, r.sums = memory.As[T](r.memory[:zBytes]), memory.As[float64](rest[:sumsBytes])
		if clear(r.sums); p.fromDisk {
			p.op.store.Shelve(&r.shelf, r.from, r.to, rest[sumsBytes:])
		}
		more = more || r.from < r.to
	}
	return more
}

// Do keeps the panels of a part together, and so on one thread. All threads then use the same panel of V at about the same time.
func (s *staging[T]) Do(piece int) {
	panel, part, r := piece%s.inPanels, piece/s.inPanels%s.parts, &s.runs[piece/s.inPanels/s.parts]
	own := span.Split(r.to-r.from, 1, part, s.parts)
	if s.stage == reading {
		s.read(r, r.from+own.From, r.from+own.To)
		return
	}
	var sum blas.Matrix[float64]
	if s.stage == accumulating {
		product, _ := s.totals.slot(r.slot)
		if sum = storedPanel(&s.panels, product, s.stride, panel); r.isFirst {
			clear(sum.Data)
		}
	}
	blocks, firstRows := s.op.source.reader(&r.shelf), s.op.layout.blocks
	defer blocks.close()
	for i := own.From; i < own.To && s.mayGoOn(); i++ {
		at := visit{Visit: rowblock.Once(r.from + i), rows: rowRange{firstRows[r.from+i], firstRows[r.from+i+1]}}
		z := s.zOf(at.rows, r.z[min(len(r.z), (at.rows.from-firstRows[r.from])*s.panels.cols):], s.panels.cols)
		switch s.stage {
		case multiplying:
			s.note(blocks.multiply(s.k, at, s.panelOfV(panel), panelIn(&s.panels, z, panel)))
		case accumulating:
			s.note(s.accumulate(blocks, at, panelIn(&s.panels, z, panel), sum))
		default:
			s.note(s.rewriteRows(blocks, at.rows, z, r.sums[i*len(s.sums):][:len(s.sums):len(s.sums)]))
			s.report(blocks, at.height())
		}
	}
}

// read brings some of a run's blocks from disk, once for all its panels.
func (p *pass[T]) read(r *run[T], from, to int) {
	reader := p.op.store.Reader()
	defer reader.Close()
	for block := from; block < to && p.mayGoOn(); block++ {
		err := reader.Stock(&r.shelf, block)
		nameError(&err)
		p.note(err)
	}
}
