package plan

import (
	"cmp"
	"fmt"
	"math"

	"github.com/ballast/ballast/internal/footprint"
)

// Unlimited is the limit that any plan meets, and the value of a size too large to count.
const Unlimited int64 = math.MaxInt64

// Element is the type of a matrix's numbers.
type Element string

// The element types. An empty Element means Float64.
const (
	Float32 Element = "float32"
	Float64 Element = "float64"
)

func (e Element) bytes() int64 {
	if e == Float32 {
		return 4
	}
	return 8
}

// Shape is what is known of a matrix.
type Shape struct {
	Rows int64 `json:"rows"`
	Cols int64 `json:"cols"`
	// NonZeros is the number of stored entries, or any upper bound on it.
	NonZeros int64   `json:"nonZeros"`
	Element  Element `json:"element,omitempty"`
	// LongestRow bounds the entries in one row, and so the buffer for reading from disk. Zero means unknown.
	LongestRow int64 `json:"longestRow,omitempty"`
	// Full says that every element is stored, which spares packed blocks their indices. NonZeros is then ignored.
	Full bool `json:"full,omitempty"`
}

// Transposed returns the shape of the transpose.
func (s Shape) Transposed() Shape {
	s.Rows, s.Cols, s.NonZeros, s.LongestRow = s.Cols, s.Rows, s.entries(), 0
	return s
}

func (s Shape) longestRow() int64 {
	if s.Full {
		return s.Cols
	}
	return min(s.Cols, s.NonZeros, cmp.Or(s.LongestRow, Unlimited))
}

func (s Shape) entries() int64 {
	if s.Full {
		return footprint.Product(s.Rows, s.Cols)
	}
	return min(s.NonZeros, footprint.Product(s.Rows, s.longestRow()))
}

// Problem is a chain, and the machine for it. Its counts of columns, calls, threads and ranks are at least one.
type Problem struct {
	X Shape `json:"x"`
	// Source is the layout in which the caller holds X, if it does. A candidate in that layout borrows it, and any
	// other counts both copies. Empty means that the rows arrive as a stream.
	Source Layout `json:"source,omitempty"`
	// Objects has the constants of the layout [RowObjects], which is considered only if they are given.
	Objects ObjectCosts `json:"objects,omitzero"`

	// RightColumns is the width of V, and Sums the number of extra totals that f adds to. A plan has room for
	// at least 64 + 4·RightColumns of those.
	RightColumns int `json:"rightColumns,omitempty"`
	Sums         int `json:"sums,omitempty"`
	// Gram says that each pass computes XᵀWX. The plan has room for that, and still for chains.
	Gram bool `json:"gram,omitempty"`
	// Passes is how many the operator will make, against which the time to build it is weighed. Zero means so many that
	// building does not count.
	Passes int `json:"passes,omitempty"`
	// BytesPerRow is what the caller keeps for each row of X, such as 8 for a w in float64.
	// BytesPerColumn is what it keeps for each column, beyond each call's V and result.
	BytesPerRow    int64 `json:"bytesPerRow,omitempty"`
	BytesPerColumn int64 `json:"bytesPerColumn,omitempty"`
	// MaxBlockRows is that of mmchain. Zero means no cap.
	MaxBlockRows int `json:"maxBlockRows,omitempty"`

	// Calls run at once, each on up to Threads threads.
	Calls   int `json:"calls,omitempty"`
	Threads int `json:"threads,omitempty"`
	// Ranks is how many processes are available. Those that a plan uses get equal shares of the rows and the entries.
	Ranks  int    `json:"ranks,omitempty"`
	Limits Limits `json:"limits"`
	Rates  Rates  `json:"rates,omitzero"`

	// Census is set in the plan of a built operator.
	Census Census `json:"census,omitzero"`
}

// Limits are for each rank. Zero allows nothing, so by default no plan uses a disk.
type Limits struct {
	Memory int64 `json:"memory"`
	Disk   int64 `json:"disk"`
}

// Census is what has been counted of X in one layout. It replaces the bounds for that layout on a single rank.
type Census struct {
	Layout Layout `json:"layout"`
	Matrix Size   `json:"matrix"`
	// ResidentBytes is the most of Matrix that [PartlyOnDisk] keeps in memory.
	ResidentBytes int64 `json:"residentBytes"`
	Blocks        int64 `json:"blocks"`
	// The most that any one block has.
	BlockRows    int64 `json:"blockRows"`
	BlockEntries int64 `json:"blockEntries"`
	BlockBytes   int64 `json:"blockBytes"`
	// Lanes is the float64s in a vector of the backend in use, to which sparse accumulators' rows are padded.
	Lanes int64 `json:"lanes"`
	// PanelBytes is the most of the scratch memory that is only for speed: for taking a wide V a panel at a time.
	PanelBytes int64 `json:"panelBytes,omitempty"`
}

func atLeastOne(n int) int64 { return int64(max(n, 1)) }

func invalid(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrInvalid, fmt.Sprintf(format, args...))
}

func notNegative[N int | int64](name string, values ...N) error {
	for _, n := range values {
		if n < 0 {
			return invalid("%s is negative: %d", name, n)
		}
	}
	return nil
}

func (s Shape) validate() error {
	if s.Element != "" && s.Element != Float32 && s.Element != Float64 {
		return invalid("the element type %q is unknown", string(s.Element))
	}
	return cmp.Or(notNegative("Rows", s.Rows), notNegative("Cols", s.Cols), notNegative("NonZeros", s.NonZeros),
		notNegative("LongestRow", s.LongestRow))
}

func (p *Problem) validate() error {
	c := &p.Census
	return cmp.Or(p.Rates.validate(), p.X.validate(), p.Objects.validate(cmp.Or(p.Source, Dense)),
		notNegative("RightColumns", p.RightColumns), notNegative("Sums", p.Sums), notNegative("MaxBlockRows", p.MaxBlockRows),
		notNegative("BytesPerRow", p.BytesPerRow), notNegative("BytesPerColumn", p.BytesPerColumn),
		notNegative("Passes", p.Passes), notNegative("Calls", p.Calls), notNegative("Threads", p.Threads), notNegative("Ranks", p.Ranks),
		notNegative("a limit", p.Limits.Memory, p.Limits.Disk),
		notNegative("a count in Census", c.Matrix.Values, c.Matrix.Indices, c.Matrix.RowOverhead, c.ResidentBytes,
			c.Blocks, c.BlockRows, c.BlockEntries, c.BlockBytes, c.Lanes, c.PanelBytes))
}
