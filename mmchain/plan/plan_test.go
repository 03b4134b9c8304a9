package plan_test

import (
	"encoding/json"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ballast/ballast/mmchain/plan"
)

// The case of SYSTEMDS-1772.
var (
	tall     = plan.Shape{Rows: 100_000_000, Cols: 1000, NonZeros: 999_978_303}
	systemDS = plan.ObjectCosts{Matrix: 92, Slot: 8, Row: 116, Index: 4, LeastCapacity: 4}
	usable   = plan.Limits{Memory: 14_336 << 20}
)

func fused(layout plan.Layout, strategy plan.Strategy) plan.Candidate {
	return plan.Candidate{Method: plan.Fused, Layout: layout, Strategy: strategy}
}

func must[V any](value V, err error) V {
	if err != nil {
		panic(err)
	}
	return value
}

func refusal(t *testing.T, err error) *plan.NoFitError {
	t.Helper()
	noFit, ok := errors.AsType[*plan.NoFitError](err)
	if !ok || !errors.Is(err, plan.ErrNoFit) {
		t.Fatalf("got %v, want a NoFitError", err)
	}
	return noFit
}

func TestSizes(t *testing.T) {
	small := plan.Shape{Rows: 10, Cols: 300, NonZeros: 3, Element: plan.Float32}
	for _, test := range []struct {
		x      plan.Shape
		layout plan.Layout
		want   plan.Size
	}{
		{tall, plan.RowObjects, plan.Size{Values: 7_999_826_424, Indices: 3_999_913_212, RowOverhead: 24_400_000_092 - 11_999_739_636}},
		{tall.Transposed(), plan.RowObjects, plan.Size{Values: 7_999_826_424, Indices: 3_999_913_212, RowOverhead: 11_999_872_092 - 11_999_739_636}},
		{tall, plan.CSR, plan.Size{Values: 7_999_826_424, Indices: 3_999_913_212, RowOverhead: 800_000_008}},
		{tall.Transposed(), plan.CSR, plan.Size{Values: 7_999_826_424, Indices: 3_999_913_212, RowOverhead: 8008}},
		{tall, plan.Dense, plan.Size{Values: 800_000_000_000, Indices: 0, RowOverhead: 0}},
		{small, plan.RowObjects, plan.Size{Values: 12, Indices: 12, RowOverhead: 92 + 80 + 3*116 + 3*3*8}},
		{plan.Shape{}, plan.RowObjects, plan.Size{Values: 0, Indices: 0, RowOverhead: 92}},
		{plan.Shape{Rows: 2, Cols: 3, NonZeros: 99}, plan.CSR, plan.Size{Values: 48, Indices: 24, RowOverhead: 24}},
	} {
		if got := must(plan.SizeOf(test.x, test.layout, systemDS)); got != test.want {
			t.Errorf("%+v as %s: got %+v, want %+v", test.x, test.layout, got, test.want)
		}
	}
	for cols, indexBytes := range map[int64]int64{256: 1, 257: 2, 65_536: 2, 65_537: 4} {
		if got := must(plan.SizeOf(plan.Shape{Rows: 100, Cols: cols, NonZeros: 1000}, plan.Packed, plan.ObjectCosts{})); got.Indices != 1000*indexBytes {
			t.Errorf("%d columns: %d bytes of indices", cols, got.Indices)
		}
	}
	if got := must(plan.SizeOf(plan.Shape{Rows: 100, Cols: 50, Full: true}, plan.Packed, plan.ObjectCosts{})); got.Indices != 0 || got.Values != 40_000 {
		t.Errorf("a full matrix: %+v", got)
	}
}

func TestFusingIsNotJudgedByTheTranspose(t *testing.T) {
	p := plan.Problem{X: tall, Objects: systemDS, BytesPerRow: 8, Limits: usable}
	onX := fused(plan.RowObjects, plan.InMemory)
	separate := plan.Candidate{Method: plan.Separate, Layout: plan.RowObjects, Transposed: true, Strategy: plan.InMemory}
	fusedOnXt := onX
	fusedOnXt.Transposed = true

	priced, err := plan.Price(p, onX)
	if noFit := refusal(t, err); priced.Matrix.Total() != 24_400_000_092 || noFit.Rejected[0].Reason != plan.OverMemory ||
		noFit.LeastMemory != priced.PeakBytes || priced.RanksInMemory != 2 {
		t.Errorf("got %v for\n%v", err, priced)
	}
	chosen := must(plan.Choose(p, onX, fusedOnXt, separate))
	if chosen.Candidate != separate || chosen.Matrix.Total() != 11_999_872_092 || chosen.Memory.Intermediate != 800_000_000 ||
		chosen.Rejected[0].Reason != plan.OverMemory || chosen.Rejected[1].Reason != plan.NeedsRows {
		t.Errorf("got\n%v", chosen)
	}
	if own := must(plan.Choose(p)); own.Candidate != fused(plan.Packed, plan.InMemory) {
		t.Errorf("Ballast's own layout should fit, but got\n%v", own)
	}
}

func TestTheCallersCopyCounts(t *testing.T) {
	p := plan.Problem{X: tall, Source: plan.CSR, Limits: usable}
	borrowed := must(plan.Choose(p))
	if borrowed.Candidate != fused(plan.CSR, plan.InMemory) || borrowed.Memory.CallersCopy != 0 || borrowed.SourceBytes != 12_799_739_644 {
		t.Errorf("got\n%v", borrowed)
	}
	copied, err := plan.Price(p, fused(plan.Packed, plan.InMemory))
	if !errors.Is(err, plan.ErrNoFit) || copied.Memory.CallersCopy != 12_799_739_644 || copied.SourceBytes != 12_799_739_644 {
		t.Errorf("got\n%v", copied)
	}
}

func TestReasons(t *testing.T) {
	ample := plan.Limits{Memory: plan.Unlimited, Disk: plan.Unlimited}
	huge := plan.Shape{Rows: math.MaxInt64, Cols: 1 << 30, NonZeros: math.MaxInt64}
	for _, test := range []struct {
		x         plan.Shape
		limits    plan.Limits
		candidate plan.Candidate
		want      plan.Reason
	}{
		{tall, plan.Limits{Memory: 1 << 30}, fused(plan.Packed, plan.OnDisk), plan.OverDisk},
		{tall, plan.Limits{Memory: 1 << 30, Disk: 1 << 30}, fused(plan.Packed, plan.PartlyOnDisk), plan.OverMemory},
		{tall, ample, fused(plan.CSR, plan.OnDisk), plan.NeedsPacked},
		{tall, ample, fused(plan.CSR, plan.Distributed), plan.NeedsRanks},
		{plan.Shape{Rows: 1, Cols: 1 << 31}, ample, fused(plan.CSR, plan.InMemory), plan.TooWide},
		{huge, ample, fused(plan.Dense, plan.InMemory), plan.Saturated},
		{huge, ample, fused(plan.Packed, plan.OnDisk), plan.Saturated},
		{huge, ample, fused(plan.RowObjects, plan.InMemory), plan.Saturated},
	} {
		_, err := plan.Price(plan.Problem{X: test.x, Objects: systemDS, Limits: test.limits}, test.candidate)
		if got := refusal(t, err).Rejected[0]; got.Reason != test.want || (got.LeastMemory > 0) != (test.want == plan.OverMemory) {
			t.Errorf("got %+v, want %s", got, test.want)
		}
	}
}

func TestSeconds(t *testing.T) {
	p := plan.Problem{X: tall, RightColumns: 3, Limits: plan.Limits{Memory: 1 << 30, Disk: plan.Unlimited}}
	for rates, want := range map[plan.Rates]func(plan.Pass) int64{
		{MemoryBytes: 1, DiskBytes: 1e9, Flops: 1e9}: func(p plan.Pass) int64 { return p.MemoryBytes },
		{MemoryBytes: 1e9, DiskBytes: 1, Flops: 1e9}: func(p plan.Pass) int64 { return p.DiskBytes },
		{MemoryBytes: 1e9, DiskBytes: 1e9, Flops: 1}: func(plan.Pass) int64 { return 4 * 3 * tall.NonZeros },
		{MemoryBytes: 1, Flops: 1}:                   func(plan.Pass) int64 { return 0 },
	} {
		p.Rates = rates
		if pass := must(plan.Choose(p)).Pass; pass.Seconds != float64(want(pass)) {
			t.Errorf("%+v: got %+v", rates, pass)
		}
	}
}

func TestInvalidProblems(t *testing.T) {
	for mention, p := range map[string]plan.Problem{
		"NonZeros":    {X: plan.Shape{NonZeros: -1}},
		"complex":     {X: plan.Shape{Element: "complex"}},
		"coo":         {Source: "coo"},
		"ObjectCosts": {Source: plan.RowObjects},
		"Threads":     {Threads: -1},
		"limit":       {Limits: plan.Limits{Disk: -1}},
		"NaN":         {Rates: plan.Rates{Flops: math.NaN()}},
	} {
		if _, err := plan.Choose(p); !errors.Is(err, plan.ErrInvalid) || !strings.Contains(err.Error(), mention) {
			t.Errorf("got %v, want %q", err, mention)
		}
	}
	if _, err := plan.Price(plan.Problem{}, plan.Candidate{}); !errors.Is(err, plan.ErrInvalid) {
		t.Errorf("an empty candidate: %v", err)
	}
}

func randomProblem(random *rand.Rand) plan.Problem {
	upTo := func(bits int) int64 { return random.Int64() >> (63 - random.IntN(bits+1)) }
	bits := []int{12, 30, 40, 63}[random.IntN(4)]
	return plan.Problem{
		X: plan.Shape{
			Rows: upTo(bits), Cols: upTo(min(bits, 33)), NonZeros: upTo(bits), LongestRow: upTo(20) * upTo(1),
			Element: []plan.Element{plan.Float32, plan.Float64}[random.IntN(2)], Full: random.IntN(8) == 0,
		},
		Source: []plan.Layout{"", "", plan.CSR, plan.Dense}[random.IntN(4)], Objects: systemDS,
		RightColumns: int(upTo(6)), Sums: int(upTo(10)), BytesPerRow: upTo(5), BytesPerColumn: upTo(5), MaxBlockRows: int(upTo(14) * upTo(1)),
		Calls: int(upTo(3)), Threads: int(upTo(6)), Ranks: int(upTo(6)),
		Limits: plan.Limits{Memory: upTo(44), Disk: upTo(50)}, Rates: plan.Rates{MemoryBytes: 2e10, DiskBytes: 1e9, Flops: 1e10},
	}
}

func TestRandomProblems(t *testing.T) {
	strategies := map[plan.Strategy]int{}
	for seed := range uint64(1500) {
		p := randomProblem(rand.New(rand.NewPCG(seed, 0)))
		chosen, err := plan.Choose(p)
		if err != nil {
			least := refusal(t, err).LeastMemory
			if least == 0 {
				continue
			}
			p.Limits.Memory = least - 1
			if _, err := plan.Choose(p); err == nil {
				t.Fatalf("seed %d: %d is not the least memory", seed, least)
			}
			p.Limits.Memory = least
			if chosen, err = plan.Choose(p); err != nil {
				t.Fatalf("seed %d: in the least memory, %v", seed, err)
			}
		}
		strategies[chosen.Candidate.Strategy]++
		checkPlan(t, seed, chosen)
	}
	if len(strategies) != 4 {
		t.Errorf("the problems reached only %v", strategies)
	}
}

func checkPlan(t *testing.T, seed uint64, p plan.Plan) {
	m := p.Memory
	items := []int64{
		m.Resident.Values, m.Resident.Indices, m.Resident.RowOverhead, m.CallersCopy, m.BlockIndex, m.Rounding, m.RowVectors,
		m.ColumnVectors, m.Intermediate, m.Accumulators, m.Scratch, m.IOBuffers, m.Building,
	}
	left := p.PeakBytes
	for _, bytes := range items {
		left -= bytes
	}
	if left != 0 || slices.Min(items) < 0 || p.PeakBytes > p.Problem.Limits.Memory || p.DiskBytes > p.Problem.Limits.Disk ||
		p.Ranks == 1 && m.Resident.Total()+p.DiskBytes != p.Matrix.Total() || len(p.Rejected) != len(plan.Candidates(p.Problem))-1 {
		t.Fatalf("seed %d: the figures of this plan disagree:\n%v", seed, p)
	}
	var again plan.Plan
	if err := json.Unmarshal(must(json.Marshal(p)), &again); err != nil || !reflect.DeepEqual(again, p) {
		t.Fatalf("seed %d: after JSON, %v:\n%v\nwant\n%v", seed, err, again, p)
	}
	if ranks := p.RanksInMemory; ranks > 2 && ranks < math.MaxInt32 && p.Candidate.Layout == plan.Packed {
		for ranks, fits := range map[int64]bool{ranks: true, ranks - 1: false} {
			p.Problem.Ranks = int(ranks)
			if _, err := plan.Price(p.Problem, fused(plan.Packed, plan.Distributed)); (err == nil) != fits {
				t.Fatalf("seed %d: on %d ranks, %v", seed, ranks, err)
			}
		}
	}
}

// Other programs store and parse these names, so none may change.
func TestJSONNames(t *testing.T) {
	const text = `{"problem":{"x":{"rows":1,"cols":2,"nonZeros":3,"element":"float32","longestRow":4,"full":true},"source":"csr",
"objects":{"matrix":1,"slot":2,"row":3,"index":4,"leastCapacity":5},"rightColumns":1,"sums":2,"bytesPerRow":3,"bytesPerColumn":4,
"maxBlockRows":5,"calls":6,"threads":7,"ranks":8,"limits":{"memory":1,"disk":2},"rates":{"memoryBytes":1,"diskBytes":2,"flops":3},
"census":{"layout":"packed","matrix":{"values":1,"indices":2,"rowOverhead":3},"residentBytes":4,"blocks":5,"blockRows":6,
"blockEntries":7,"blockBytes":8,"lanes":9}},"candidate":{"method":"fused","layout":"dense","transposed":true,"strategy":"on-disk"},
"ranks":1,"ranksInMemory":2,"matrix":{"values":1,"indices":2,"rowOverhead":3},"memory":{"resident":{"values":1,"indices":2,
"rowOverhead":3},"callersCopy":1,"blockIndex":2,"rounding":3,"rowVectors":4,"columnVectors":5,"intermediate":6,"accumulators":7,
"scratch":8,"ioBuffers":9,"building":10},"peakBytes":1,"sourceBytes":2,"diskBytes":3,"pass":{"flops":1,"memoryBytes":2,"diskBytes":3,
"networkBytes":4,"seconds":5},"rejected":[{"candidate":{"method":"separate","layout":"row-objects","strategy":"in-memory"},
"reason":"over-memory","peakBytes":1,"leastMemory":2}]}`
	var p plan.Plan
	if err := json.Unmarshal([]byte(text), &p); err != nil {
		t.Fatal(err)
	}
	if got := string(must(json.Marshal(p))); got != strings.ReplaceAll(text, "\n", "") {
		t.Errorf("got %s", got)
	}
}
