package plan

import "github.com/ballast/ballast/internal/footprint"

// Method is a way to compute the chain.
type Method string

// The methods.
const (
	// Fused reads X once, and needs it by rows. It is what an mmchain operator does.
	Fused Method = "fused"
	// Separate is two products. It reads X twice and stores X·V, but works in either orientation.
	Separate Method = "separate"
)

// Strategy is where X is kept.
type Strategy string

// The strategies.
const (
	// InMemory is on one rank.
	InMemory Strategy = "in-memory"
	// Distributed is in the memory of the fewest ranks that hold X, and of at least two.
	Distributed Strategy = "distributed"
	// PartlyOnDisk keeps in memory all that fits. Like OnDisk, it uses every rank.
	PartlyOnDisk Strategy = "partly-on-disk"
	OnDisk       Strategy = "on-disk"
)

func (s Strategy) usesDisk() bool { return s == PartlyOnDisk || s == OnDisk }

// Candidate is one way to run a problem.
type Candidate struct {
	Method Method `json:"method"`
	Layout Layout `json:"layout"`
	// Transposed means that Xᵀ is held in that layout, in place of X.
	Transposed bool     `json:"transposed,omitempty"`
	Strategy   Strategy `json:"strategy"`
}

// isBallasts reports whether the method and the layout are an operator's.
func (c Candidate) isBallasts() bool {
	return c.Method == Fused && !c.Transposed && c.Layout != RowObjects
}

// canBeFollowed reports whether a constructor builds the candidate from a source. It can borrow that, or pack it.
func (c Candidate) canBeFollowed(source Layout) bool {
	return c.isBallasts() && (c.Layout == Packed || c.Layout == source)
}

// Plan is a candidate with its costs. All but Matrix are for one rank.
type Plan struct {
	Problem   Problem   `json:"problem"`
	Candidate Candidate `json:"candidate"`
	// CallersOwn says that no operator does what the candidate describes, so mmchain.Follow refuses it. The plan is for a
	// method or a layout that the caller has, or would have to make.
	CallersOwn bool `json:"callersOwn,omitempty"`
	// Ranks is how many the plan uses. RanksInMemory is the fewest that would need no disk, however many are
	// available, or zero if no number would do.
	Ranks         int64 `json:"ranks"`
	RanksInMemory int64 `json:"ranksInMemory"`

	// Matrix is the whole of X as the candidate holds it.
	Matrix Size   `json:"matrix"`
	Memory Memory `json:"memory"`
	// PeakBytes is the sum of Memory. SourceBytes is the part of it that the caller already holds: its X.
	PeakBytes   int64 `json:"peakBytes"`
	SourceBytes int64 `json:"sourceBytes"`
	DiskBytes   int64 `json:"diskBytes"`
	Pass        Pass  `json:"pass"`
	// BuildSeconds is the time before the first pass, and what that takes longer than the others. It leaves out an iterator's own
	// time, and is zero unless the problem's rates have Timings.
	BuildSeconds float64 `json:"buildSeconds,omitempty"`

	Rejected []Rejection `json:"rejected,omitempty"`
}

// Memory is the items of a peak.
type Memory struct {
	// Resident is the part of X that is in memory.
	Resident Size `json:"resident"`
	// CallersCopy is the problem's Source, where the candidate does not borrow it.
	CallersCopy int64 `json:"callersCopy"`
	BlockIndex  int64 `json:"blockIndex"`
	// Rounding is what the allocator and the operating system add.
	Rounding int64 `json:"rounding"`
	// RowVectors and ColumnVectors are the caller's. The second includes each call's V and result.
	RowVectors    int64 `json:"rowVectors"`
	ColumnVectors int64 `json:"columnVectors"`
	// Intermediate is X·V, between separate products.
	Intermediate int64 `json:"intermediate"`
	Accumulators int64 `json:"accumulators"`
	// Scratch includes the copy of a wide V and the runs of rows, which are cut short if memory is.
	Scratch   int64 `json:"scratch"`
	IOBuffers int64 `json:"ioBuffers"`
	// Building is what packing takes, beyond its result.
	Building int64 `json:"building"`
}

type item struct {
	name  string
	bytes int64
}

func (m *Memory) items() [13]item {
	return [...]item{
		{"values", m.Resident.Values}, {"indices", m.Resident.Indices}, {"row overhead", m.Resident.RowOverhead},
		{"caller's copy of X", m.CallersCopy}, {"block index", m.BlockIndex}, {"allocator rounding", m.Rounding},
		{"row-length vectors", m.RowVectors}, {"column-length vectors", m.ColumnVectors}, {"intermediate X·V", m.Intermediate},
		{"accumulators", m.Accumulators}, {"scratch", m.Scratch}, {"I/O buffers", m.IOBuffers}, {"building", m.Building},
	}
}

func (m *Memory) total() (sum int64) {
	for _, item := range m.items() {
		sum = footprint.Sum(sum, item.bytes)
	}
	return sum
}

// Pass is the work of one call.
type Pass struct {
	Flops int64 `json:"flops"`
	// The bytes moved. NetworkBytes is what a rank adds to the sum across ranks.
	MemoryBytes  int64 `json:"memoryBytes"`
	DiskBytes    int64 `json:"diskBytes"`
	NetworkBytes int64 `json:"networkBytes"`
	// Seconds leaves out the network, and the time of f. It is zero unless the problem's rates have Timings, or each of the
	// three plain rates that the pass uses.
	Seconds float64 `json:"seconds,omitempty"`
}
