// Package asm prints Go assembly for AVX2, AVX-512 and NEON from one description. A kernel is written against
// [Machine], a small set of integer and vector operations that each instruction set implements. [Func] adds arguments,
// register allocation, loops and branches.
package asm

// Reg is an integer register. The zero Reg means none.
type Reg string

// Vec is a vector register.
type Vec int

// Label is a branch target.
type Label string

// Addr is the address Base + Index·Scale + Offset, or the argument named Arg at Offset in the frame.
type Addr struct {
	Base, Index   Reg
	Scale, Offset int
	Arg           string
}

// At returns the address base + offset.
func At(base Reg, offset int) Addr { return Addr{Base: base, Offset: offset} }

// Indexed returns the address base + index·scale.
func Indexed(base, index Reg, scale int) Addr { return Addr{Base: base, Index: index, Scale: scale} }

// Plus returns the address offset bytes further on.
func (a Addr) Plus(offset int) Addr {
	a.Offset += offset
	return a
}

// Part says how much of a vector a load or store moves: Whole, Masked, or that many low bytes. A load zeroes the other
// lanes. Neither a load nor a store touches the memory of those lanes.
type Part int

// The parts that are not a count of bytes.
const (
	Whole  Part = 0
	Masked Part = -1 // the lanes chosen by SetMask
)

// Cond is a comparison of two integers.
type Cond int

// Less and AtLeast are signed; Above and NotBelow are unsigned.
const (
	Equal Cond = iota
	NotEqual
	Less
	AtLeast
	Above
	NotBelow
)

// Op is a lane-wise operation on two vectors.
type Op int

// The lane-wise operations, as dst = a op b.
const (
	Add Op = iota
	Sub
	Mul
	Div
	And
	Or
	Max     // b if b > a, else a: a NaN in b is ignored
	MulAdd  // dst += a·b, rounded once
	MulSub  // dst −= a·b, rounded once
	ZipLow  // within every 16 bytes, interleaves the low halves of a and b: a0, b0, a1, b1
	ZipHigh // the same for the high halves
)

// Machine is what an instruction set must provide. Destinations come first.
type Machine interface {
	integerMachine
	vectorMachine
}

type integerMachine interface {
	LoadInt(dst Reg, src Addr, bytes int) // zero-extends
	StoreInt(dst Addr, src Reg, bytes int)
	SetInt(dst Reg, value int)
	MoveInt(dst, src Reg)
	Truncate(dst, src Reg, bytes int) // keeps the low 1 or 2 bytes
	AddInt(dst, a, b Reg)
	SubInt(dst, src Reg)
	AddConst(dst Reg, value int)
	AndConst(dst Reg, value int)
	MulIntFrom(dst Reg, by Addr)
	ShiftLeft(dst Reg, bits int)
	ShiftRight(dst Reg, bits int)
	Jump(to Label)
	Branch(a Reg, c Cond, b Reg, to Label)
	BranchConst(a Reg, c Cond, b int, to Label)
	// BranchFlag compares the bool at src with false.
	BranchFlag(src Addr, c Cond, to Label)
	BranchIfClear(a Reg, bit int, to Label)
	// KeepGreater sets best = value and bestAt = at if value is Above best. It does not branch.
	KeepGreater(best, bestAt, value, at Reg)
	Prefetch(src Addr)
	// PrefetchFar prefetches into the second-level cache, where Prefetch goes to the first.
	PrefetchFar(src Addr)
	// Goroutine loads the address of the running goroutine's descriptor.
	Goroutine(dst Reg)
	Return()
}

type vectorMachine interface {
	Load(dst Vec, src Addr, p Part)
	Store(dst Addr, src Vec, p Part)
	// Stream stores a whole, aligned vector without taking its line into the cache. Fence must follow.
	Stream(dst Addr, src Vec)
	Fence()
	// SetMask makes Masked mean the first count lanes, from one to all. It may keep the mask in spare.
	SetMask(count Reg, spare Vec)
	// Splat loads one number into every lane, and SplatBits does so for a constant bit pattern.
	Splat(dst Vec, src Addr)
	SplatBits(dst Vec, bits uint64)
	// Spread copies the first lane of src to every lane of dst.
	Spread(dst, src Vec)
	Zero(dst Vec)
	Do(op Op, dst, a, b Vec)
	Sqrt(dst, src Vec)
	// Bits copies the low 8 bytes of src.
	Bits(dst Reg, src Vec)
	// MulAddFrom adds a·(the memory at src) to dst. It may overwrite spare.
	MulAddFrom(dst, a Vec, src Addr, p Part, spare Vec)
	// LoadFactor loads one number in whatever form MulAddFactor takes most cheaply.
	LoadFactor(dst Vec, src Addr)
	MulAddFactor(dst, a, factor Vec)
	// MulAddSplat is LoadFactor into spare and then MulAddFactor, as one instruction where there is one.
	MulAddSplat(dst, a Vec, src Addr, spare Vec)
	// SwapPairs exchanges each even lane with the odd lane after it.
	SwapPairs(dst, src Vec)
	// ShiftDown moves bytes [n, 2n) of src to the bottom of dst, whose other lanes are unspecified.
	ShiftDown(dst, src Vec, n int)
	// Exchange swaps the odd n-byte groups of a with the even ones of b, writing a's result to dst and b's to b.
	// It may overwrite a.
	Exchange(dst, a, b Vec, n int)
	// Widen converts the float32 lanes in the low half of src to float64.
	Widen(dst, src Vec)
	// BranchIfAnyEqual compares the bits of up to 32 bytes, lane by lane. It overwrites a.
	BranchIfAnyEqual(a, b Vec, to Label)
}

// HalfLoader is a Machine with 64-byte vectors, which can load their halves from different places.
type HalfLoader interface {
	LoadHalves(dst Vec, low, high Addr)
	LoadTwice(dst Vec, src Addr)
}

// Target describes an instruction set.
type Target struct {
	Name, Arch string
	Width      int  // bytes in a vector
	Vecs       int  // vector registers that kernels may use
	CheapMasks bool // a masked store costs no more than a whole one
	Preamble   string
	regs       []Reg
	machine    func(*Func) Machine
}
