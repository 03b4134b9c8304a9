package mmchain_test

import (
	"iter"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/tests/backendtest"
	"github.com/ballast/ballast/mmchain"
	"github.com/ballast/ballast/mmchain/plan"
)

// streamed is a matrix that is never held whole.
type streamed struct {
	rows, cols int
	length     func(*rand.Rand) int
	limit      int64
}

var rssShapes = map[string]streamed{
	"tall":         {1_200_000, 1000, func(r *rand.Rand) int { return 1 + r.IntN(19) }, plan.Unlimited},
	"spilled":      {1_800_000, 1000, func(r *rand.Rand) int { return 1 + r.IntN(19) }, 128 << 20},
	"wide":         {400_000, 10_000_000, func(r *rand.Rand) int { return 1 + r.IntN(19) }, plan.Unlimited},
	"mostly-empty": {28_000_000, 1000, func(r *rand.Rand) int { return r.IntN(10) / 9 * 4 }, plan.Unlimited},
	"power-law":    {800_000, 500_000, func(r *rand.Rand) int { return int(min(4*math.Pow(1-r.Float64(), -1/1.5), 50_000)) }, plan.Unlimited},
	"dense":        {32_000, 500, func(*rand.Rand) int { return 500 }, plan.Unlimited},
}

var garbage []byte

func makeGarbage() { garbage = make([]byte, 16<<10); garbage[0] = 1 }

// stream makes garbage as it goes, as a host program would.
func (s streamed) stream() iter.Seq2[sparse.Vector[float64], error] {
	return func(yield func(sparse.Vector[float64], error) bool) {
		random := rand.New(rand.NewPCG(1, 2))
		var row sparse.Vector[float64]
		for i := range s.rows {
			row.Indices, row.Values = row.Indices[:0], row.Values[:0]
			for e, n := 0, s.length(random); e < n; e++ {
				row.Indices, row.Values = append(row.Indices, int32(s.cols/n*e+random.IntN(s.cols/n))), append(row.Values, random.Float64())
			}
			if i%(s.rows/20_000) == 0 {
				makeGarbage()
			}
			if !yield(row, nil) {
				return
			}
		}
	}
}

// Each shape is built, saved, opened again and again, and closed, in a process of its own.
func TestPlanMatchesPeakRSS(t *testing.T) {
	backendtest.SkipUnlessMemoryIsMeasurable(t)
	if name := os.Getenv("BALLAST_TEST_SHAPE"); name != "" {
		measureRSS(t, rssShapes[name])
		return
	}
	if testing.Short() || os.Getenv("BALLAST_BACKEND") != "" {
		t.Skip("one backend is enough")
	}
	for name := range rssShapes {
		child := backendtest.Command(t, "-test.run=^"+t.Name()+"$", "-test.v")
		// A concurrent collector lets the garbage pass its goal by some megabytes, and by different ones each time.
		child.Env = append(child.Env, "BALLAST_TEST_SHAPE="+name, "BALLAST_THREADS=2", "GOMEMLIMIT=off", "GOGC=100", "GODEBUG=gcstoptheworld=2")
		output, err := child.CombinedOutput()
		if t.Logf("%s: %s", name, strings.Split(string(output), "\n")[1]); err != nil {
			t.Errorf("%v\n%s", err, output)
		}
	}
}

func measureRSS(t *testing.T, s streamed) {
	// The host's own memory is v, dst and its garbage. On the heap, long vectors would let that garbage grow to their
	// size, give or take a tenth of what is being measured.
	vectors, path := must(memory.NewBlock(2*8*s.cols)), filepath.Join(t.TempDir(), "x")
	defer func() { check(t, vectors.Free()) }()
	v, dst := memory.As[float64](vectors.Bytes)[:s.cols], memory.As[float64](vectors.Bytes)[s.cols:]
	for j := range v {
		v[j], dst[j] = 1, 1
	}
	for _, err := range s.stream() {
		check(t, err)
	}
	before := backendtest.PeakRSS(t)

	var built plan.Plan
	op, err := mmchain.FromRows(t.Context(), s.stream(), mmchain.Columns(s.cols), mmchain.MemoryLimit(s.limit))
	for round := 0; ; round++ {
		check(t, err)
		check(t, op.XtXv(t.Context(), dst, v))
		if round == 0 {
			built = op.Plan()
			check(t, op.Save(t.Context(), path, nil))
		}
		if check(t, op.Close()); round == 3 {
			break
		}
		op, err = mmchain.Open[float64](t.Context(), path, mmchain.MemoryLimit(s.limit))
	}
	growth, planned := backendtest.PeakRSS(t)-before, built.PeakBytes-built.Memory.ColumnVectors
	numbers := built.Problem
	numbers.Census = plan.Census{}
	bound := must(plan.Price(numbers, built.Candidate))
	t.Logf("RSS grew by %.1f MiB; the plan is %.1f, and from numbers alone %.1f",
		float64(growth)/(1<<20), float64(planned)/(1<<20), float64(bound.PeakBytes-bound.Memory.ColumnVectors)/(1<<20))
	if growth < 64<<20 || math.Abs(float64(planned)/float64(growth)-1) > 0.1 || bound.PeakBytes-bound.Memory.ColumnVectors < growth {
		t.Errorf("built:\n%v\nbound:\n%v", built, bound)
	}
}
