package kernels

import "github.com/ballast/ballast/internal/gen/asm"

const constraint = "//go:build !purego && !noasm\n\n"

// Files returns the assembly and its Go declarations, by path from the module's root.
func Files() map[string]string {
	files := map[string]string{}
	for _, t := range []asm.Target{asm.AVX128, asm.AVX256, asm.AVX2, asm.AVX512, asm.NEON128, asm.NEON} {
		family{Target: t}.write(files)
		if t.Arch == asm.AVX2.Arch && t.Name != asm.AVX256.Name {
			family{Target: t, intel: true}.write(files)
		}
	}
	files["internal/kernel/vendor_gen_amd64.s"] = assemblyFile(asm.Vendor("vendor") + asm.Signature("signature"))
	for _, t := range []asm.Target{asm.AVX2, asm.NEON} {
		files["internal/stack/bounds_gen_"+t.Arch+".s"] = assemblyFile(stackBound(t, "low", 0) + stackBound(t, "high", 8))
	}
	addLimits(files, asm.AVX128, asm.AVX2, asm.AVX512)
	addLimits(files, asm.NEON)
	return files
}

func assemblyFile(text string) string { return constraint + "#include \"textflag.h\"\n" + text }

// stackBound returns a function that reads one end of the running goroutine's stack. The two ends are the first fields
// of the runtime's goroutine descriptor, at offsets that runtime/cgo and the linker rely on too.
func stackBound(t asm.Target, name string, offset int) string {
	f := asm.NewFunc(t, "() uintptr", 8)
	r := f.Reg()
	f.Goroutine(r)
	f.LoadInt(r, asm.At(r, offset), 8)
	f.StoreInt(f.Arg("ret"), r, 8)
	f.Return()
	return f.Text(name)
}
