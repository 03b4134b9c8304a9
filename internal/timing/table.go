// Package timing is the model of time behind package plan: what one entry, row, cache miss or byte costs, and how many of each
// a pass has. It does only arithmetic, with the same bits on every CPU. mmchain.Calibrate measures the costs.
package timing

import (
	"encoding/json"
	"fmt"
	"math"
)

// Cost names one number of a [Table]. Unless its comment says otherwise, it is nanoseconds on one thread, in float64.
type Cost int

// The costs. Those of a sparse X are for both products of a chain together.
const (
	MemoryByte  Cost = iota // to read main memory in order
	SharedByte              // the same when all threads do, for a byte of any of them
	NewByte                 // to touch memory for the first time
	DiskByte                // to read a block from the page cache, and verify it
	WrittenByte             // to spill a block
	ThreadShare             // the time that each further thread takes for some work, over the first one's

	Flop     // in a large dense product
	DenseRow // beyond its bytes, in a chain on one column

	// A chain on one column, with v in cache.
	PackedEntry
	PackedRow
	CSREntry
	CSRRow

	// A chain on several. An entry costs so much for each kernel call, and so much for each column.
	WideEntry
	WideColumn

	// What a cache line at a random place costs, beyond one in the first-level cache, among the bytes of missSizes.
	Miss1M
	Miss4M
	Miss16M
	Miss48M
	Miss192M
	// The same for a single element, as multiples of a line's.
	PackedMiss
	CSRMiss

	IndexedRow  // to build an operator on a CSR
	PackingWork // to pack a unit of a CSR's work
	StagingWork // to pack one from an iterator

	GramPair   // of entries in one sparse row, with the sum in cache
	SparseTerm // of a sparse × sparse product

	costs
)

// reference has each cost's name in JSON, and its value on one Zen 3 core.
var reference = [costs]struct {
	name  string
	value float64
}{
	MemoryByte: {"memoryByte", 0.049}, SharedByte: {"sharedByte", 0.029}, NewByte: {"newByte", 0.07},
	DiskByte: {"diskByte", 0.16}, WrittenByte: {"writtenByte", 0.3}, ThreadShare: {"threadShare", 1.15},
	Flop: {"flop", 0.022}, DenseRow: {"denseRow", 1.4},
	PackedEntry: {"packedEntry", 1.1}, PackedRow: {"packedRow", 0.6}, CSREntry: {"csrEntry", 1.24}, CSRRow: {"csrRow", 1.3},
	WideEntry: {"wideEntry", 1.6}, WideColumn: {"wideColumn", 0.14},
	Miss1M: {"miss1M", 0.4}, Miss4M: {"miss4M", 0.6}, Miss16M: {"miss16M", 1.3}, Miss48M: {"miss48M", 3.6}, Miss192M: {"miss192M", 3.7},
	PackedMiss: {"packedMiss", 1.3}, CSRMiss: {"csrMiss", 2.4},
	IndexedRow: {"indexedRow", 9.5}, PackingWork: {"packingWork", 4}, StagingWork: {"stagingWork", 7},
	GramPair: {"gramPair", 0.45}, SparseTerm: {"sparseTerm", 12},
}

// Table is a machine's costs. Those that are zero, as in the zero Table, are the reference machine's.
type Table struct{ nanos [costs]float64 }

// Get returns a cost.
func (t *Table) Get(c Cost) float64 {
	if t.nanos[c] == 0 {
		return reference[c].value
	}
	return t.nanos[c]
}

// relative returns a cost over the reference machine's.
func (t *Table) relative(c Cost) float64 { return t.Get(c) / reference[c].value }

// Fit sets a cost so that predict, which must grow with it, returns the measured nanoseconds. The cost stays above an eighth of
// the reference, however noisy the measurement.
func (t *Table) Fit(c Cost, measured float64, predict func() float64) {
	low, high := reference[c].value/8, reference[c].value*1024
	for range 20 {
		if t.nanos[c] = math.Sqrt(low * high); predict() > measured {
			high = t.nanos[c]
		} else {
			low = t.nanos[c]
		}
	}
}

// Encode returns a JSON object with the costs that are set.
func (t *Table) Encode() ([]byte, error) {
	named := map[string]float64{}
	for c, value := range t.nanos {
		if value != 0 {
			named[reference[c].name] = value
		}
	}
	return json.Marshal(named)
}

// Decode reads such an object. It ignores names that it does not know, which a later version may have written.
func (t *Table) Decode(text []byte) error {
	const least, most = 1e-9, 1e9 // which keep every sum finite
	var named map[string]float64
	if err := json.Unmarshal(text, &named); err != nil || named == nil {
		return err
	}
	var read Table
	for c := range read.nanos {
		value := named[reference[c].name]
		if read.nanos[c] = value; value != 0 && (value < least || value > most) {
			return fmt.Errorf("the timing %q is %v, but must be from %v to %v", reference[c].name, value, least, most)
		}
	}
	*t = read
	return nil
}
