package asm

import "fmt"

// NEON is arm64's Advanced SIMD.
var NEON = Target{
	Name: "neon", Arch: "arm64", Width: 16, Vecs: 31, regs: arm64Regs,
	machine: func(f *Func) Machine { return neon{arm64{f}} },
}

// NEON128 is NEON for the kernels that are 128 bits wide on every instruction set, as those of [AVX128] are.
var NEON128 = Target{Name: "neon128", Arch: "arm64", Width: 16, Vecs: 31, regs: arm64Regs, machine: NEON.machine}

const neonTemp Vec = 31 // scratch within a single Machine operation

// neon is the vector half of the arm64 machine. NEON has no masks, so a Masked load or store branches on the count of
// lanes. Scalar arithmetic uses the vector instructions, and ignores the other lanes.
type neon struct{ arm64 }

// lanes returns the assembler's suffix for a vector of the current lane size: four singles or two doubles.
func (m neon) lanes() string { return map[int]string{4: "S4", 8: "D2"}[m.Lane] }

func (m neon) bytes(p Part) int {
	if p == Whole {
		return m.Width
	}
	return int(p)
}

var neonMoves = map[int]string{4: "FMOVS", 8: "FMOVD", 16: "FMOVQ"}

func (m neon) Load(dst Vec, src Addr, p Part) {
	if p == Masked {
		m.masked(func(p Part) { m.Load(dst, src, p) },
			func() { m.emit("VLD1 (%s), V%d.S[2]", m.pointer(src.Plus(8)), dst) })
		return
	}
	m.emit("%s %s, F%d", neonMoves[m.bytes(p)], m.addr(src, m.bytes(p)), dst)
}

func (m neon) Store(dst Addr, src Vec, p Part) {
	if p == Masked {
		m.masked(func(p Part) { m.Store(dst, src, p) },
			func() { m.emit("VST1 V%d.S[2], (%s)", src, m.pointer(dst.Plus(8))) })
		return
	}
	m.emit("%s F%d, %s", neonMoves[m.bytes(p)], src, m.addr(dst, m.bytes(p)))
}

// masked emits a load or store of the number of lanes in arm64Mask. move handles the largest power of two within that
// count. Only three float32 lanes leave one over, which moveThird handles.
func (m neon) masked(move func(Part), moveThird func()) {
	done := m.NewLabel("moved")
	for bytes := 16; bytes > m.Lane; bytes /= 2 {
		m.IfSet(arm64Mask, log2(bytes/m.Lane), func() {
			move(Part(bytes))
			if bytes == 8 {
				m.IfSet(arm64Mask, 0, moveThird)
			}
			m.Jump(done)
		})
	}
	move(Part(m.Lane))
	m.Place(done)
}

func (m neon) SetMask(count Reg, _ Vec) { m.MoveInt(arm64Mask, count) }

func (m neon) Splat(dst Vec, src Addr) {
	m.LoadFactor(dst, src)
	if m.Width > m.Lane {
		m.Spread(dst, dst)
	}
}

func (m neon) Spread(dst, src Vec) {
	m.emit("VDUP V%d.%c[0], V%d.%s", src, m.lanes()[0], dst, m.lanes())
}

// Stream is a plain store: Arm cores notice a run of whole lines by themselves.
func (m neon) Stream(dst Addr, src Vec) { m.Store(dst, src, Whole) }
func (m neon) Fence()                   {}

func (m neon) BranchIfAnyEqual(a, b Vec, to Label) {
	m.emit("VCMEQ V%d.%s, V%d.%[2]s, V%[3]d.%[2]s", b, m.lanes(), a)
	m.emit("VUADDLV V%d.B16, V%[1]d", a)
	m.emit("FMOVD F%d, %s", a, arm64Temp)
	m.emit("CBNZ %s, %s", arm64Temp, to)
}

func (m neon) SplatBits(dst Vec, bits uint64) {
	m.emit("MOVD $%#x, %s", bits, arm64Temp)
	m.emit("VDUP %s, V%d.%s", arm64Temp, dst, m.lanes())
}

func (m neon) Zero(dst Vec) { m.emit("VMOVI $0, V%d.B16", dst) }

func (m neon) Do(op Op, dst, a, b Vec) {
	switch op {
	case And, Or:
		m.emit("%s V%d.B16, V%d.B16, V%d.B16", map[Op]string{And: "VAND", Or: "VORR"}[op], b, a, dst)
	case MulAdd, MulSub, ZipLow, ZipHigh:
		name := map[Op]string{MulAdd: "VFMLA", MulSub: "VFMLS", ZipLow: "VZIP1", ZipHigh: "VZIP2"}[op]
		m.emit("%s V%d.%s, V%d.%[3]s, V%[5]d.%[3]s", name, b, m.lanes(), a, dst)
	case Max: // not FMAXNM, which a signalling NaN poisons
		if dst != a {
			panic("asm: Max works in place on neon")
		}
		m.encode(fcmgt, neonTemp, b, a)
		m.emit("VBIT V%d.B16, V%d.B16, V%d.B16", neonTemp, b, dst)
	default:
		m.encode(map[Op]opcode{Add: fadd, Sub: fsub, Mul: fmul, Div: fdiv}[op], dst, a, b)
	}
}

func (m neon) Sqrt(dst, src Vec) {
	word, lanes := 0x6ea1f800|uint32(src)<<5|uint32(dst), "4s"
	if m.Lane == 8 {
		word, lanes = word|1<<22, "2d"
	}
	m.emit("WORD $%#08x // fsqrt v%d.%s, v%d.%[3]s", word, dst, lanes, src)
}

func (m neon) Bits(dst Reg, src Vec) { m.emit("FMOVD F%d, %s", src, dst) }

func (m neon) MulAddFrom(dst, a Vec, src Addr, p Part, spare Vec) {
	m.Load(spare, src, p)
	m.Do(MulAdd, dst, a, spare)
}

func (m neon) LoadFactor(dst Vec, src Addr)    { m.Load(dst, src, Part(m.Lane)) }
func (m neon) MulAddFactor(dst, a, factor Vec) { m.encode(fmlaByLane, dst, a, factor) }

func (m neon) MulAddSplat(dst, a Vec, src Addr, spare Vec) {
	m.LoadFactor(spare, src)
	m.MulAddFactor(dst, a, spare)
}

func (m neon) SwapPairs(dst, src Vec) {
	if m.Lane == 8 {
		m.ShiftDown(dst, src, 8)
		return
	}
	m.emit("VREV64 V%d.S4, V%d.S4", src, dst)
}

// ShiftDown rotates the vector by n bytes.
func (m neon) ShiftDown(dst, src Vec, n int) {
	m.emit("VEXT $%d, V%d.B16, V%[2]d.B16, V%d.B16", n, src, dst)
}

func (m neon) Exchange(dst, a, b Vec, n int) {
	groups := map[int]string{4: "S4", 8: "D2"}[n]
	m.emit("VTRN1 V%d.%s, V%d.%[2]s, V%[4]d.%[2]s", b, groups, a, dst)
	m.emit("VTRN2 V%d.%s, V%d.%[2]s, V%[1]d.%[2]s", b, groups, a)
}

func (m neon) Widen(dst, src Vec) {
	m.emit("WORD $%#08x // fcvtl v%d.2d, v%d.2s", 0x0e617800|uint32(src)<<5|uint32(dst), dst, src)
}

// opcode is a three-register instruction that Go's assembler lacks, encoded for four float32 lanes.
type opcode struct {
	name   string
	bits   uint32
	byLane bool // the last operand is lane 0 of its register
}

var (
	fadd       = opcode{name: "fadd", bits: 0x4e20d400}
	fsub       = opcode{name: "fsub", bits: 0x4ea0d400}
	fmul       = opcode{name: "fmul", bits: 0x6e20dc00}
	fdiv       = opcode{name: "fdiv", bits: 0x6e20fc00}
	fcmgt      = opcode{name: "fcmgt", bits: 0x6ea0e400}
	fmlaByLane = opcode{name: "fmla", bits: 0x4f801000, byLane: true}
)

// encode emits op as a word, with its GNU spelling beside it for readers and for the test that decodes it.
func (m neon) encode(op opcode, dst, a, b Vec) {
	word, lanes := op.bits|uint32(b)<<16|uint32(a)<<5|uint32(dst), "4s"
	if m.Lane == 8 {
		word, lanes = word|1<<22, "2d"
	}
	last := lanes
	if op.byLane {
		last = fmt.Sprintf("%c[0]", lanes[1])
	}
	m.emit("WORD $%#08x // %s v%d.%s, v%d.%[4]s, v%[6]d.%s", word, op.name, dst, lanes, a, b, last)
}
