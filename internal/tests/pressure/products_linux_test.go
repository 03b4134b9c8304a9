package pressure

import (
	"context"
	"errors"
	"math"
	"os"
	"regexp"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/mmchain"
	"github.com/ballast/ballast/mmchain/plan"
)

// side returns that of a square matrix of so many bytes.
func side(bytes int64) int { return int(math.Sqrt(float64(bytes / 8))) }

func TestConcurrentProductsAddUp(t *testing.T) {
	inChild(t, func() {
		// Two results fit beside the runtime, whose own memory does not shrink with the limit.
		operands := outer(side((limit() - 32*mebibyte) * 465 / 1000))
		for _, keeps := range []bool{false, true} {
			var callers sync.WaitGroup
			var done atomic.Int32
			kept := make([]mmchain.Result[float64], 6)
			for i := range kept {
				callers.Go(func() {
					result, err := mmchain.Product(t.Context(), operands)
					if keeps {
						kept[i] = result
					}
					if err == nil {
						done.Add(1)
					} else if !errors.Is(err, plan.ErrNoFit) {
						t.Error(err)
					}
				})
			}
			// Only two results fit. If each is dropped, a product is refused only while both of those before it are alive.
			if callers.Wait(); keeps && done.Load() != 2 || !keeps && done.Load() < 3 {
				t.Errorf("%d products were done; results are kept: %v", done.Load(), keeps)
			}
			t.Logf("%d of %d were done; results are kept: %v", done.Load(), len(kept), keeps)
		}
	})
}

func TestADroppedResultIsNotCounted(t *testing.T) {
	inChild(t, func() {
		operands := outer(side(limit() * 48 / 100))
		for range 5 {
			must(mmchain.Product(t.Context(), operands))
		}
	})
}

func TestLongChainsTakeLittleMemory(t *testing.T) {
	inChild(t, func() {
		for length, want := range map[int]error{5000: mmchain.ErrShape, 500: context.DeadlineExceeded} {
			ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
			_, err := mmchain.Product(ctx, slices.Repeat([]mmchain.Operand[float64]{mmchain.Dense(newDense(4, 4))}, length), mmchain.MemoryLimit(mebibyte))
			if cancel(); !errors.Is(err, want) {
				t.Errorf("%d operands gave %v, want %v", length, err, want)
			}
		}
	}, "GOMEMLIMIT=64MiB")
}

func TestHugeDimensionsOfFewEntries(t *testing.T) {
	inChild(t, func() {
		a := must(sparse.NewCSR(2, math.MaxInt32, []int64{0, 1, 2}, []int32{5, math.MaxInt32 - 1}, []float64{2, 3}))
		if c := must(sparse.Mul(a, a.Transposed(), sparse.MaxEntries(100))); c.NNZ() != 2 || c.At(0, 0) != 4 || c.At(1, 1) != 9 {
			t.Errorf("got %v", c.ToDense())
		}
		_, product := sparse.Mul(a.Transposed(), a, sparse.MaxEntries(100))
		_, sum := sparse.Add(1, a.Transposed(), 1, a.Transposed(), sparse.MaxEntries(100))
		if !errors.Is(product, sparse.ErrTooLarge) || !errors.Is(sum, sparse.ErrTooLarge) {
			t.Errorf("results of 2³¹−1 rows gave %v and %v", product, sum)
		}
	}, "GOMEMLIMIT=32MiB")
}

// With that advice left on the heap, the kernel would slowly fill in the pages that the runtime has given back.
func TestHugePageAdviceDoesNotOutliveItsArray(t *testing.T) {
	inChild(t, func() {
		advised := func() int {
			return len(regexp.MustCompile(`VmFlags:.* hg\b`).FindAll(must(os.ReadFile("/proc/self/smaps")), -1))
		}
		before, x := advised(), newCSR(2*tenMegabytes, 1000)
		must(sparse.Add(1, x, 1, x))
		if debug.FreeOSMemory(); advised() > before {
			t.Errorf("%d mappings have the advice, and %d had it", advised(), before)
		}
	})
}
