package backend

import (
	"fmt"
	"runtime"
	"strings"

	"golang.org/x/sys/cpu"

	"github.com/ballast/ballast/internal/pool"
	"github.com/ballast/ballast/internal/registry"
)

// Info describes the selection. It prints as text, and encoding/json encodes it.
type Info struct {
	// Name is "netlib", "avx512", "avx2", "neon" or "portable".
	Name string `json:"name"`
	// Kernels is the Go backend in use. It differs from Name only under netlib, where it runs what CBLAS cannot.
	Kernels string `json:"kernels"`
	// Threads is the thread count at the time of the call to Current.
	Threads int `json:"threads"`
	// Arch is GOARCH.
	Arch string `json:"arch"`
	// Features lists those of the CPU's features that bear on the selection.
	Features []string `json:"features"`
	// Skipped lists what the selection passed over, in order.
	Skipped []Skip `json:"skipped"`
}

// Skip is a backend or a setting that was not used, and why.
type Skip struct {
	Name   string `json:"name"`
	Reason string `json:"reason"`
}

// Current reports the selection, making it if this is Ballast's first use.
func Current() Info {
	s := registry.Get()
	info := Info{
		Name: s.Name, Kernels: s.Kernels, Threads: pool.Threads(), Arch: runtime.GOARCH, Features: features(),
		Skipped: make([]Skip, len(s.Skipped)),
	}
	for i, skip := range s.Skipped {
		info.Skipped[i] = Skip(skip)
	}
	return info
}

func features() []string {
	present := []string{}
	for _, f := range []struct {
		name string
		has  bool
	}{
		{"avx", cpu.X86.HasAVX}, {"avx2", cpu.X86.HasAVX2}, {"fma", cpu.X86.HasFMA}, {"bmi2", cpu.X86.HasBMI2},
		{"avx512f", cpu.X86.HasAVX512F}, {"avx512dq", cpu.X86.HasAVX512DQ}, {"avx512vl", cpu.X86.HasAVX512VL}, {"asimd", cpu.ARM64.HasASIMD},
	} {
		if f.has {
			present = append(present, f.name)
		}
	}
	return present
}

// String gives one line for the selection, and one for each thing skipped.
func (i Info) String() string {
	var text strings.Builder
	text.WriteString(i.Name)
	if i.Kernels != i.Name {
		fmt.Fprintf(&text, " with %s kernels", i.Kernels)
	}
	fmt.Fprintf(&text, ", threads: %d, cpu: %s", i.Threads, strings.Join(append([]string{i.Arch}, i.Features...), " "))
	for _, skip := range i.Skipped {
		fmt.Fprintf(&text, "\n  skipped %s: %s", skip.Name, skip.Reason)
	}
	return text.String()
}
