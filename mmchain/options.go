package mmchain

import (
	"cmp"
	"fmt"
	"math"

	"github.com/ballast/ballast/internal/ranks"
	"github.com/ballast/ballast/mmchain/budget"
	"github.com/ballast/ballast/mmchain/plan"
)

// Option changes how an operator is built, or how a [Product] is computed.
type Option func(*settings)

type settings struct {
	sizing
	construction
	progress    func(Status)
	denseResult bool
	err         error
}

// sizing is what Replan can change. Here and in construction, a zero count means that none was given.
type sizing struct {
	memoryLimit                 int64
	rightColumns, sums, calls   int
	bytesPerRow, bytesPerColumn int64

	// Only Follow sets these.
	threads      int
	gram         bool
	strategy     plan.Strategy
	mostResident int64
}

type construction struct {
	maxBlockRows    int
	cols            int
	hasCols, packed bool
	budget          *budget.Budget
	spillDir        string
	team            ranks.Team
	followed        *plan.Plan
}

func defaultSettings() settings {
	return settings{sizing: sizing{memoryLimit: plan.Unlimited}, construction: construction{maxBlockRows: math.MaxInt}}
}

// constructorSettings leaves a bad option's error in the settings, because the other ranks must be told of it.
func constructorSettings(options ...Option) settings {
	s, err := defaultSettings().with(options)
	s.err = err
	return s
}

func (s settings) with(options []Option) (settings, error) {
	if s.apply(options); s.denseResult {
		return s, fmt.Errorf("%w: DenseResult is only for a Product", ErrOption)
	}
	return s, s.err
}

func (s *settings) apply(options []Option) {
	for i, option := range options {
		if option == nil { // the rest still apply, since one may name the ranks that must hear of this
			s.err = cmp.Or(s.err, fmt.Errorf("%w: option %d of %d is nil", ErrOption, i+1, len(options)))
			continue
		}
		option(s)
	}
	if s.budget != nil && *s.budget == (budget.Budget{}) {
		s.err = cmp.Or(s.err, fmt.Errorf("%w: the Budget is zero; get one from budget.New, Default or Child", ErrOption))
	}
}

func atLeast[N int | int64](s *settings, option string, n, least N) N {
	if n < least {
		s.err = cmp.Or(s.err, fmt.Errorf("%w: %s(%d) is less than %d", ErrOption, option, n, least))
	}
	return n
}

// checkColumns is for an X whose columns are known.
func (s *settings) checkColumns(cols int) error {
	if s.hasCols && s.cols != cols {
		return fmt.Errorf("%w: Columns(%d), but X has %d", ErrOption, s.cols, cols)
	}
	return nil
}

// MaxBlockRows caps the rows in a block, and so in the z of one call to Apply's f. By default a block is what fits in
// a core's cache. The cap changes the order of the sums, and so may change a result's last bits.
func MaxBlockRows(n int) Option {
	return func(s *settings) { s.maxBlockRows = atLeast(s, "MaxBlockRows", n, 1) }
}

// Packed makes [FromCSR] and [FromDense] copy X into the blocks that [FromRows] makes. Sparse ones are smaller and
// faster than a CSR. The operator keeps no reference to X, but its plan counts both copies.
func Packed() Option { return func(s *settings) { s.packed = true } }

// Columns gives X's number of columns to [FromRows], which otherwise takes one more than the greatest index.
// The other constructors only check it.
func Columns(n int) Option {
	return func(s *settings) { s.cols, s.hasCols = atLeast(s, "Columns", n, 0), true }
}

// MemoryLimit bounds the peak of the operator's plan, which includes an X that it was given and [CallerMemory].
// Packed blocks that do not fit go to disk. If the rest does not fit, the error is a [*plan.NoFitError].
//
// For a [Product], it bounds all that is alive at once beyond the operands, the result included.
func MemoryLimit(bytes int64) Option {
	return func(s *settings) { s.memoryLimit = atLeast(s, "MemoryLimit", bytes, 0) }
}

// Budget makes the operator reserve its plan's memory from b until Close, all but an X that it was given.
// The constructor waits for the least that it can work in, takes more where that is free, and spills the rest.
// Its blocks go to disk when another request in b's tree needs their room, and come back when they are used.
//
// Without it, an operator reserves from [budget.Default], and each call reserves its own working memory. It then waits
// only for products and passes that are running.
//
// A [Product] likewise waits for its plan's peak, and releases it when it returns.
func Budget(b *budget.Budget) Option { return func(s *settings) { s.budget = b } }

// CallerMemory makes the plan leave room for what the caller keeps for each row and each column of X, such as 8 bytes
// a row for a float64 w. A plan always counts each call's v and dst.
func CallerMemory(bytesPerRow, bytesPerColumn int64) Option {
	return func(s *settings) {
		s.bytesPerRow, s.bytesPerColumn = atLeast(s, "CallerMemory", bytesPerRow, 0), atLeast(s, "CallerMemory", bytesPerColumn, 0)
	}
}

// MaxRightColumns plans for a V or U of up to n columns, and makes a wider one an error.
// By default the plan is for one column, and grows for a wider call, for which blocks may go to disk.
func MaxRightColumns(n int) Option {
	return func(s *settings) { s.rightColumns = atLeast(s, "MaxRightColumns", n, 1) }
}

// MaxSums plans for Apply with up to n sums, and makes more an error.
// By default the plan is for 64 and four for each right-hand column, and grows as for a wider call.
func MaxSums(n int) Option { return func(s *settings) { s.sums = atLeast(s, "MaxSums", n, 1) } }

// MaxCalls plans for n calls at once. Further callers wait, until their turn or the end of their context.
// By default the plan is for one call, and grows for others if the memory is free, up to the thread count or to four.
func MaxCalls(n int) Option { return func(s *settings) { s.calls = atLeast(s, "MaxCalls", n, 1) } }

// SpillDir is the directory for blocks that do not fit in memory. The default is [os.TempDir], or /var/tmp if TMPDIR
// is unset and /tmp is tmpfs. Spilling to tmpfs is an error, [ErrSpillInMemory]. The file has no name, and vanishes with the operator or
// the process.
func SpillDir(path string) Option { return func(s *settings) { s.spillDir = path } }

// Progress has report told how far each construction, pass and save has come: after most blocks, and always when it
// completes. The reports of one such call are in order and never overlap, but may come from any goroutine.
// report holds up the work, so it should be quick. Like Apply's f, it must not start another call on the operator.
func Progress(report func(Status)) Option { return func(s *settings) { s.progress = report } }

// DenseResult makes a [Product] dense even if none of its operands is.
func DenseResult() Option { return func(s *settings) { s.denseResult = true } }

func (s *sizing) staysInMemory() bool {
	return s.strategy == plan.InMemory || s.strategy == plan.Distributed
}
