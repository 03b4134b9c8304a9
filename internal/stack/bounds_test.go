//go:build (amd64 || arm64) && !purego && !noasm

package stack

import "testing"

func TestVerifyPassesAsTheStackGrows(t *testing.T) {
	var descend func(depth int)
	descend = func(depth int) {
		if err := verify(); err != nil {
			t.Fatalf("at depth %d: %v", depth, err)
		}
		if depth < 1000 {
			descend(depth + 1)
		}
	}
	descend(0)
}

func TestAnotherLayoutIsNoticed(t *testing.T) {
	const from, to, guard, local, heap = 0x10000, 0x12000, 0x103a0, 0x11f00, 0x40000
	if err := checkBounds(from, to, local, heap); err != nil {
		t.Error(err)
	}
	for _, words := range [][2]uintptr{{to, from}, {to, guard}, {guard, to}, {from, guard}, {0, 0}, {0, 1 << 20}, {heap, heap + 0x2000}} {
		if checkBounds(words[0], words[1], local, heap) == nil {
			t.Errorf("%#x passed for bounds", words)
		}
	}
}

func TestWordsWithinFindsOnlyTheStack(t *testing.T) {
	var local byte
	value := struct {
		heap, stack *byte
		count       int
		again       *byte
	}{onHeap, &local, 7, &local}
	if got := WordsWithin(&value); got != 0b1010 {
		t.Errorf("found %04b", got)
	}
}
