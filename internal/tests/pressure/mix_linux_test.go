package pressure

import (
	"errors"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/ballast/ballast/backend"
	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/mmchain"
	"github.com/ballast/ballast/mmchain/budget"
	"github.com/ballast/ballast/mmchain/plan"
)

// mix is many goroutines that build, use, close and drop operators, multiply chains, and change limits. Together they ask
// for several times the memory. But with every block on disk it all fits, so nothing may be refused, apart from one product
// that could never fit.
type mix struct {
	t        *testing.T
	matrices []*sparse.CSR[float64]
	chains   [][]float64 // the serial results, for each of those
	products [][]mmchain.Operand[float64]
	applied  [][]float64      // the same through Apply, which has other kernels
	sums     []uint32         // checksums of the serial results
	budgets  []*budget.Budget // nil stands for none
	onDisk   atomic.Int64     // counts the passes that began with blocks there
}

type built struct {
	*mmchain.Operator[float64]
	matrix int
}

func checksum(r mmchain.Result[float64]) uint32 {
	if r.Sparse != nil {
		_, _, r.Dense.Data = r.Sparse.Raw()
	}
	return crc32.ChecksumIEEE(memory.BytesOf(r.Dense.Data))
}

// apply returns XᵀX·1 by way of Apply, and calls during at the first block.
func apply(t *testing.T, op *mmchain.Operator[float64], during func() error) ([]float64, error) {
	_, cols := op.Dims()
	dst, v := blas.NewMatrix[float64](cols, 1), blas.Matrix[float64]{Rows: cols, Cols: 1, Stride: 1, Data: slices.Repeat([]float64{1}, cols)}
	return dst.Data, op.Apply(t.Context(), dst, v, nil, func(firstRow int, _ blas.Matrix[float64], _ []float64) error {
		if firstRow > 0 {
			return nil
		}
		return during()
	})
}

func newMix(t *testing.T) *mix {
	backend.SetThreads(1)
	defer backend.SetThreads(0)
	rows := int(limit() / 16 / 128)
	m := &mix{t: t, matrices: []*sparse.CSR[float64]{newCSR(10, 50), newCSR(3000, 500), newCSR(rows/2, 70_000), newCSR(rows, 1000)}}
	for _, x := range m.matrices {
		op := must(mmchain.FromCSR(t.Context(), x, mmchain.Packed()))
		m.chains, m.applied = append(m.chains, must(chain(t, op))), append(m.applied, must(apply(t, op, func() error { return nil })))
		check(t, op.Close())
	}
	a := mmchain.Sparse(newCSR(2000, 2000))
	m.products = [][]mmchain.Operand[float64]{outer(4), outer(300), outer(side(limit() / 32)), {a, a}}
	for _, operands := range m.products {
		m.sums = append(m.sums, checksum(must(mmchain.Product(t.Context(), operands))))
	}
	m.budgets = []*budget.Budget{nil, nil, budget.Default().Child("a", budget.Unlimited), budget.Default().Child("b", budget.Unlimited)}
	return m
}

func (m *mix) options(random *rand.Rand) []mmchain.Option {
	if b := m.budgets[random.IntN(len(m.budgets))]; b != nil {
		return []mmchain.Option{mmchain.Budget(b)}
	}
	return nil
}

func (m *mix) multiply(random *rand.Rand, options ...mmchain.Option) error {
	i := random.IntN(len(m.products))
	result, err := mmchain.Product(m.t.Context(), m.products[i], options...)
	if err == nil && checksum(result) != m.sums[i] {
		return fmt.Errorf("product %d has other bits", i)
	}
	return err
}

// step does one random thing with a goroutine's operators.
func (m *mix) step(random *rand.Rand, own []built) (err error) {
	ctx, op := m.t.Context(), &own[random.IntN(len(own))]
	switch action := random.IntN(20); {
	case op.Operator == nil:
		op.matrix = min(random.IntN(len(m.matrices)+3), len(m.matrices)-1)
		op.Operator, err = mmchain.FromCSR(ctx, m.matrices[op.matrix], append(m.options(random), mmchain.Packed())...)
	case action < 8:
		if op.Plan().DiskBytes > 0 {
			m.onDisk.Add(1)
		}
		expectChain(m.t, op.Operator, m.chains[op.matrix])
	case action < 9: // a product inside a pass, which may need that pass's own blocks
		got, err := apply(m.t, op.Operator, func() error { return m.multiply(random) })
		if err == nil && !slices.Equal(got, m.applied[op.matrix]) {
			return errors.New("a pass around a product has other bits")
		}
		return err
	case action < 13:
		err = m.multiply(random, m.options(random)...)
	case action < 14:
		if _, err := mmchain.Product(ctx, outer(side(limit()))); !errors.Is(err, plan.ErrNoFit) {
			return fmt.Errorf("a product as large as the limit gave %w", err)
		}
	case action < 15:
		err, *op = op.Close(), built{}
	case action < 16:
		*op = built{}
	case action < 18:
		err = op.Replan(ctx, mmchain.MemoryLimit(limit()/16+12*mebibyte+random.Int64N(limit()/8)))
	default:
		b := m.budgets[2+random.IntN(2)]
		b.SetLimit(limit()/2 + random.Int64N(limit()/2))
		b.SetPriority(random.IntN(3) - 1)
	}
	return err
}

func TestARandomMix(t *testing.T) {
	inChild(t, func() {
		m := newMix(t)
		var workers sync.WaitGroup
		for seed := range uint64(8) {
			workers.Go(func() {
				random, own := rand.New(rand.NewPCG(seed, 17)), make([]built, 5)
				for step := range 120 {
					if err := m.step(random, own); err != nil {
						t.Errorf("seed %d, step %d: %v", seed, step, err)
					}
				}
			})
		}
		if workers.Wait(); m.onDisk.Load() < 20 {
			t.Errorf("only %d passes met blocks on disk", m.onDisk.Load())
		}
		eventually(t, "all is given back", func() bool { return budget.Default().Status().Used == 0 })
	})
}
