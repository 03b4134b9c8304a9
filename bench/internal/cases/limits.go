package cases

import (
	"fmt"

	"github.com/ballast/ballast/backend"
	"github.com/ballast/ballast/bench/internal/limits"
)

// limitCases measure the machine's limits, its peak arithmetic rate and memory bandwidth, on each of Ballast's threads.
func limitCases() []Case {
	const flops, bytes = 2e9, 800_000_000
	onEachThread := func(share func(thread, threads int)) func() {
		calls := make([]func(), backend.Current().Threads)
		for i := range calls {
			calls[i] = func() { share(i, len(calls)) }
		}
		return func() { together(calls) }
	}
	all := []Case{{Group: "limits", Routine: "fma", Variant: "d", Flops: flops, Prepare: func(*Trial) func() {
		return onEachThread(func(_, threads int) { limits.MultiplyAdd(backend.Current().Name, flops/threads) })
	}}}
	for i := range 6 {
		streams, vectors := []int{1, 4, 8}[i/2], []string{"wide", "narrow"}[i%2]
		all = append(all, Case{Group: "limits", Routine: "read", Variant: fmt.Sprint(vectors, "/", streams), Bytes: bytes, Prepare: func(t *Trial) func() {
			x, loops := Random[float64](t, bytes/8), backend.Current().Name
			if vectors == "narrow" {
				loops = limits.Narrowest(loops)
			}
			return onEachThread(func(thread, threads int) { limits.Read(loops, x[len(x)/threads*thread:][:len(x)/threads], streams) })
		}})
	}
	return all
}
