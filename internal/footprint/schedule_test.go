package footprint

import (
	"math/rand/v2"
	"testing"
)

func TestSchedulesKeepTheirOrderAndTheirRoom(t *testing.T) {
	inRuns := 0
	for seed := range uint64(20_000) {
		random := rand.New(rand.NewPCG(seed, 0))
		upTo := func(bits int) int64 { return 1 + random.Int64N(1<<random.IntN(bits+1)) }
		p := Pass{Rows: upTo(26), Cols: upTo(22), ElementBytes: 4 << random.IntN(2), Width: upTo(9), Sums: upTo(12) - 1, Multiplies: true, OwnsZ: true}
		p.Entries, p.Stride = p.Rows*min(p.Cols, upTo(7)), RoundUp(p.Width, 4)
		p.BlockRows, p.BlockBytes = min(p.Rows, upTo(12)), upTo(17)
		p.Partitions = SummingPartitions(SparseWork(p.Rows, p.Entries), p.Cols, p.Rows)
		if p.Packed, p.IsPlainChain = true, p.Width == 1; p.Width == 1 {
			p.Stride = 1
		}
		threads, fromDisk := upTo(6), random.IntN(2) == 0
		least := p.Schedule(1, 0, false)
		room := Accumulators(p.SlotLength(), p.Partitions, threads) + upTo(32)
		s := p.Schedule(threads, room, fromDisk)
		if s.Panel != least.Panel || s.Joined != least.Joined || s.Partitions != least.Partitions || s.Footprint() > room || s.Slots < min(s.Partitions, 2) {
			t.Fatalf("seed %d: %+v in %d bytes has %+v, and in none %+v", seed, p, room, s, least)
		}
		if _, block := p.runBytes(fromDisk); s.Runs > 0 {
			if inRuns++; s.RunBytes < block-RunPadding {
				t.Fatalf("seed %d: a run of %+v does not hold a block of %+v", seed, s, p)
			}
		}
	}
	if inRuns < 100 {
		t.Errorf("only %d schedules had runs", inRuns)
	}
}
