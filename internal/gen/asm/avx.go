package asm

import "fmt"

// AVX2 is x86 with 256-bit vectors and FMA.
var AVX2 = Target{
	Name: "avx2", Arch: "amd64", Width: 32, Vecs: 16, regs: amd64Regs,
	machine: func(f *Func) Machine { return &avx{amd64: amd64{f}} },
	Preamble: `
// 32 bytes of ones, then 32 of zeros: a window into them is the mask of a tail.
DATA tailMask<>+0(SB)/8, $-1
DATA tailMask<>+8(SB)/8, $-1
DATA tailMask<>+16(SB)/8, $-1
DATA tailMask<>+24(SB)/8, $-1
GLOBL tailMask<>(SB), RODATA|NOPTR, $64
`,
}

// AVX128 is AVX2 held to 128-bit vectors.
var AVX128 = Target{Name: "avx128", Arch: "amd64", Width: 16, Vecs: 16, regs: amd64Regs, machine: AVX2.machine}

// AVX256 is AVX2 for the kernels that [AVX128] has, whose sums it must reproduce.
var AVX256 = Target{Name: "avx256", Arch: "amd64", Width: 32, Vecs: 16, regs: amd64Regs, machine: AVX2.machine}

// AVX512 is x86 with AVX-512 F, DQ and VL, and BMI2.
var AVX512 = Target{
	Name: "avx512", Arch: "amd64", Width: 64, Vecs: 32, CheapMasks: true, regs: amd64Regs,
	machine: AVX2.machine,
}

// avx is the vector half of both x86 machines. They differ in width and in where a mask lives.
type avx struct {
	amd64
	mask Vec // AVX2 only: AVX-512 uses K1
}

func (m *avx) scalar() bool { return m.Width == m.Lane }

// sized names the register that holds the low bytes of v.
func sized(v Vec, bytes int) string {
	switch bytes {
	case 64:
		return fmt.Sprint("Z", v)
	case 32:
		return fmt.Sprint("Y", v)
	}
	return fmt.Sprint("X", v)
}

func (m *avx) vec(v Vec) string { return sized(v, m.Width) }

func (m *avx) precision() string { return map[int]string{4: "S", 8: "D"}[m.Lane] }

func (m *avx) suffix() string {
	if m.scalar() {
		return "S" + m.precision()
	}
	return "P" + m.precision()
}

// move returns the instruction and register for an unmasked load or store.
func (m *avx) move(v Vec, p Part) (op, reg string) {
	bytes := int(p)
	if p == Whole {
		bytes = m.Width
	}
	switch bytes {
	case 4:
		return "VMOVSS", sized(v, bytes)
	case 8:
		return "VMOVSD", sized(v, bytes)
	}
	return "VMOVUPS", sized(v, bytes)
}

func (m *avx) Load(dst Vec, src Addr, p Part) {
	switch {
	case p != Masked:
		op, reg := m.move(dst, p)
		m.emit("%s %s, %s", op, m.addr(src), reg)
	case m.CheapMasks:
		m.emit("VMOVU%s.Z %s, K1, %s", m.suffix(), m.addr(src), m.vec(dst))
	default:
		m.emit("VMASKMOV%s %s, %s, %s", m.suffix(), m.addr(src), m.vec(m.mask), m.vec(dst))
	}
}

func (m *avx) Store(dst Addr, src Vec, p Part) {
	switch {
	case p != Masked:
		op, reg := m.move(src, p)
		m.emit("%s %s, %s", op, reg, m.addr(dst))
	case m.CheapMasks:
		m.emit("VMOVU%s %s, K1, %s", m.suffix(), m.vec(src), m.addr(dst))
	default:
		m.emit("VMASKMOV%s %s, %s, %s", m.suffix(), m.vec(src), m.vec(m.mask), m.addr(dst))
	}
}

func (m *avx) LoadHalves(dst Vec, low, high Addr) {
	m.Load(dst, low, 32)
	m.emit("VINSERTF64X4 $1, %s, Z%d, Z%[2]d", m.addr(high), dst)
}

func (m *avx) LoadTwice(dst Vec, src Addr) { m.emit("VBROADCASTF64X4 %s, Z%d", m.addr(src), dst) }

func (m *avx) Stream(dst Addr, src Vec) { m.emit("VMOVNTPS %s, %s", m.vec(src), m.addr(dst)) }
func (m *avx) Fence()                   { m.emit("SFENCE") }

func (m *avx) SetMask(count Reg, spare Vec) {
	if m.CheapMasks {
		m.emit("MOVQ $-1, %s", amd64Temp)
		m.emit("BZHIQ %s, %s, %[2]s", count, amd64Temp)
		m.emit("KMOVW %s, K1", amd64Temp)
		return
	}
	m.mask = spare
	m.emit("LEAQ tailMask<>+32(SB), %s", amd64Temp)
	m.emit("NEGQ %s", count)
	m.emit("VMOVUPS (%s)(%s*%d), %s", amd64Temp, count, m.Lane, m.vec(spare))
	m.emit("NEGQ %s", count)
}

func (m *avx) Splat(dst Vec, src Addr) {
	if m.scalar() {
		m.Load(dst, src, Whole)
		return
	}
	m.broadcast(dst, m.addr(src))
}

func (m *avx) Spread(dst, src Vec) { m.broadcast(dst, sized(src, 16)) }

func (m *avx) broadcast(dst Vec, src string) {
	if m.Width == 16 && m.Lane == 8 {
		m.emit("VMOVDDUP %s, %s", src, m.vec(dst))
		return
	}
	m.emit("VBROADCASTS%s %s, %s", m.precision(), src, m.vec(dst))
}

func (m *avx) SplatBits(dst Vec, bits uint64) {
	m.emit("MOVQ $%#x, %s", bits, amd64Temp)
	m.emit("VMOVQ %s, X%d", amd64Temp, dst)
	m.Spread(dst, dst)
}

func (m *avx) Zero(dst Vec) { m.emit("VXORPS X%d, X%[1]d, X%[1]d", dst) }

var avxOps = map[Op]string{
	Add: "VADD", Sub: "VSUB", Mul: "VMUL", Div: "VDIV", And: "VAND", Or: "VOR", Max: "VMAX",
	MulAdd: "VFMADD231", MulSub: "VFNMADD231", ZipLow: "VUNPCKL", ZipHigh: "VUNPCKH",
}

func (m *avx) Do(op Op, dst, a, b Vec) {
	if op == Max {
		a, b = b, a // VMAX returns its second source when either is NaN
	}
	m.emit("%s%s %s, %s, %s", avxOps[op], m.suffix(), m.vec(b), m.vec(a), m.vec(dst))
}

func (m *avx) Sqrt(dst, src Vec)     { m.emit("VSQRTP%s %s, %s", m.precision(), m.vec(src), m.vec(dst)) }
func (m *avx) Bits(dst Reg, src Vec) { m.emit("VMOVQ X%d, %s", src, dst) }

func (m *avx) MulAddFrom(dst, a Vec, src Addr, p Part, spare Vec) {
	if p == Whole {
		m.emit("VFMADD231%s %s, %s, %s", m.suffix(), m.addr(src), m.vec(a), m.vec(dst))
		return
	}
	m.Load(spare, src, p)
	m.Do(MulAdd, dst, a, spare)
}

func (m *avx) LoadFactor(dst Vec, src Addr)    { m.Splat(dst, src) }
func (m *avx) MulAddFactor(dst, a, factor Vec) { m.Do(MulAdd, dst, a, factor) }

func (m *avx) MulAddSplat(dst, a Vec, src Addr, spare Vec) {
	if m.CheapMasks {
		m.emit("VFMADD231%s.BCST %s, %s, %s", m.suffix(), m.addr(src), m.vec(a), m.vec(dst))
		return
	}
	m.LoadFactor(spare, src)
	m.MulAddFactor(dst, a, spare)
}

func (m *avx) SwapPairs(dst, src Vec) {
	m.emit("VPERMIL%s $%#x, %s, %s", m.suffix(), map[int]int{4: 0xb1, 8: 0x55}[m.Lane], m.vec(src), m.vec(dst))
}

func (m *avx) ShiftDown(dst, src Vec, n int) {
	switch {
	case n == 32:
		m.emit("VEXTRACTF64X4 $1, Z%d, Y%d", src, dst)
	case n == 16 && m.CheapMasks:
		m.emit("VEXTRACTF32X4 $1, Y%d, X%d", src, dst)
	case n == 16:
		m.emit("VEXTRACTF128 $1, Y%d, X%d", src, dst)
	case n == 8:
		m.emit("VUNPCKHPD X%d, X%[1]d, X%d", src, dst)
	default:
		m.emit("VMOVSHDUP X%d, X%d", src, dst)
	}
}

// Exchange handles only 256-bit vectors. That is enough, since AVX-512 uses AVX2's version of the kernels that call it.
func (m *avx) Exchange(dst, a, b Vec, n int) {
	switch n {
	case 16:
		m.emit("VINSERTF128 $1, X%d, Y%d, Y%d", b, a, dst)
		m.emit("VPERM2F128 $0x31, Y%d, Y%d, Y%[1]d", b, a)
	case 8:
		m.emit("VUNPCKLPD Y%d, Y%d, Y%d", b, a, dst)
		m.emit("VUNPCKHPD Y%d, Y%d, Y%[1]d", b, a)
	default:
		m.emit("VMOVSLDUP Y%d, Y%d", b, dst)
		m.emit("VBLENDPS $0xaa, Y%d, Y%d, Y%[1]d", dst, a)
		m.emit("VMOVSHDUP Y%d, Y%[1]d", a)
		m.emit("VBLENDPS $0xaa, Y%d, Y%d, Y%[1]d", b, a)
	}
}

func (m *avx) Widen(dst, src Vec) {
	m.emit("VCVTPS2PD %s, %s", sized(src, m.Width/2), m.vec(dst))
}

func (m *avx) BranchIfAnyEqual(a, b Vec, to Label) {
	m.emit("VPCMPEQ%s %s, %s, %[3]s", map[int]string{4: "D", 8: "Q"}[m.Lane], m.vec(b), m.vec(a))
	m.emit("VPMOVMSKB %s, %s", m.vec(a), amd64Temp)
	m.BranchConst(amd64Temp, NotEqual, 0, to)
}
