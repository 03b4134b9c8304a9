//go:build unix

package conformance

import (
	"math/rand/v2"
	"os"
	"testing"

	"golang.org/x/sys/unix"
)

var pageSize = os.Getpagesize()

// mapFenced returns memory in which count windows of the given size alternate with inaccessible pages.
// It starts at the first window, which follows such a page too.
func mapFenced(t *testing.T, window, count int) []byte {
	t.Helper()
	period := window + pageSize
	memory, err := unix.Mmap(-1, 0, pageSize+count*period, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := unix.Munmap(memory); err != nil {
			t.Error(err)
		}
	})
	for at := 0; at < len(memory); at += period {
		if err := unix.Mprotect(memory[at:][:pageSize], unix.PROT_NONE); err != nil {
			t.Fatal(err)
		}
	}
	return memory[pageSize:]
}

func TestOperandsAtUnmappedPages(t *testing.T) {
	skipIfNative(t, "which bytes are read")
	const window = 16 << 20
	inParallel(t, routines, func(t *testing.T, r *routine, rng *rand.Rand) {
		var windows [roles][]byte
		for name := range windows {
			windows[name] = mapFenced(t, window, 1)[:window]
		}
		calls := r.randomCalls(rng, 1, r.geometry.sweep(rng, byEffort(37, 5, 1))...)
		for _, c := range append(calls, r.randomCalls(rng, byEffort(0, 1, 4), r.geometry.threaded)...) {
			for _, atEnd := range []bool{false, true} {
				p := c.unplaced()
				for name, o := range p.each {
					size := o.length() * o.size
					o.data = windows[name][:size]
					if atEnd {
						o.data = windows[name][window-size:]
					}
					o.poison(o.data)
				}
				p.withIntegers(rng).check(t)
			}
		}
	})
}

// Every row of a matrix, and every element of a vector with an increment, borders an unmapped page.
// That catches a read of padding even when its value is thrown away.
func TestPaddingOnUnmappedPages(t *testing.T) {
	skipIfNative(t, "which bytes are read")
	const maxSize = 70
	var fenced [roles][]byte
	for name := range fenced {
		fenced[name] = mapFenced(t, pageSize, maxSize)
	}
	inTurn(t, routines, func(t *testing.T, r *routine, rng *rand.Rand) {
		var shapes []shape
		for range byEffort(2, 24, 96) {
			shapes = append(shapes, within(r.geometry.uniform(oneOf(rng.IntN, 9, 35, maxSize)), 1, rng.IntN))
		}
		for i, c := range r.randomCalls(rng, 1, shapes...) {
			p := c.unplaced()
			for name, o := range p.each {
				used := o.minLeadingDimension() * o.size
				if o.scheme == packed || o.scheme == strided && o.stride == 1 {
					o.allocate(o.length(), 0)
					continue
				}
				o.stride = 2 * pageSize / o.size * (o.stride / max(o.stride, -o.stride))
				p.strides[name] = o.stride
				o.data = fenced[name][i%2*(pageSize-used):][:o.length()*o.size]
				for at := 0; at < len(o.data); at += 2 * pageSize {
					o.poison(o.data[at:][:used])
				}
			}
			p.withIntegers(rng).check(t)
		}
	})
}
