//go:build linux

package main

import (
	"fmt"
	"maps"
	"math"
	"runtime"
	"slices"
	"strings"
)

// report is the summary, in Markdown.
func report(all results, identities map[string]string) string {
	var out strings.Builder
	row := func(cells ...string) { fmt.Fprintf(&out, "| %s |\n", strings.Join(cells, " | ")) }
	table := func(headings ...string) {
		out.WriteString("\n")
		row(headings...)
		fmt.Fprintf(&out, "|%s\n", strings.Repeat("---|", len(headings)))
	}
	table("Contender", "Is")
	for _, name := range slices.Sorted(maps.Keys(identities)) {
		row(name, strings.Join(strings.Fields(identities[name]), " "))
	}

	table("Work", "Threads", "Figure", "Target", "Met")
	for _, threads := range slices.Compact([]int{1, runtime.NumCPU()}) {
		for _, t := range targets(all, threads) {
			if !math.IsNaN(t.figure) {
				row(t.work, fmt.Sprint(threads), figure(t.figure), t.bound(), t.verdict())
			}
		}
	}

	table("Repeatably under "+figure(leastRatio), "Threads", "Best ratio", "Fastest peer")
	for _, r := range all.where(result.isLoss) {
		row(r.name(), fmt.Sprint(r.threads), figure(r.bestRatio), r.fastestPeer().name)
	}
	return out.String()
}
