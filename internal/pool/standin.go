package pool

import (
	"cmp"
	"math/bits"
	"reflect"
	"slices"
	"unsafe"

	"github.com/ballast/ballast/internal/scratch"
	"github.com/ballast/ballast/internal/stack"
	"github.com/ballast/ballast/internal/tuning"
)

// A stack moves when it grows, so a helper must hold no pointer into its caller's. Instead the job runs on copies of
// the slices that are there, which are then copied back. Go keeps no array of more than 128 KiB on a stack, and no other
// goroutine can see one, so it is cheap and safe to copy each slice whole, both ways, whether the job writes it or not.

// standIn is the copy of one of a job's slices.
type standIn struct {
	word         int     // where the job keeps the slice's pointer
	start, bytes uintptr // of the slice, up to its capacity
	place        uintptr // of the copy, in the memory that holds them all
}

// standIns is those of one job.
type standIns struct {
	all   []standIn
	bytes uintptr
}

// find lists the slices behind those words of a job that onStack marks. It fails if one is any other kind of pointer.
func (s *standIns) find(layout reflect.Type, job *jobWords, onStack uint64) bool {
	s.all = s.all[:0]
	for ; onStack != 0; onStack &= onStack - 1 {
		word := bits.TrailingZeros64(onStack)
		switch field, offset := fieldAt(layout, uintptr(word)*stack.WordSize); {
		case field == nil || isNumber(field) || field.Kind() == reflect.Slice && offset > 0: // it only looks like an address
		case field.Kind() == reflect.Slice && isNumber(field.Elem()):
			capacity := job[word+2]
			s.all = append(s.all, standIn{word: word, start: job[word], bytes: capacity * field.Elem().Size()})
		default:
			noteUnshareable()
			return false
		}
	}
	s.arrange()
	return true
}

// fieldAt returns the innermost field at an offset into a t, and the offset into that. It returns nil for padding.
func fieldAt(t reflect.Type, offset uintptr) (reflect.Type, uintptr) {
	switch t.Kind() {
	case reflect.Array:
		return fieldAt(t.Elem(), offset%t.Elem().Size())
	case reflect.Struct:
		for i := range t.NumField() {
			if field := t.Field(i); field.Offset <= offset && offset < field.Offset+field.Type.Size() {
				return fieldAt(field.Type, offset-field.Offset)
			}
		}
		return nil, 0
	default:
		return t, offset
	}
}

func isNumber(t reflect.Type) bool { return reflect.Bool <= t.Kind() && t.Kind() <= reflect.Complex128 }

// arrange gives each copy its place. Slices that overlap, such as two blocks of one matrix, overlap in the same way there.
func (s *standIns) arrange() {
	const cacheLine = 64
	slices.SortFunc(s.all, func(a, b standIn) int { return cmp.Compare(a.start, b.start) })
	var end uintptr // of the slices so far, whose copies end at s.bytes
	s.bytes = 0
	for i := range s.all {
		in := &s.all[i]
		if in.start >= end {
			end, s.bytes = in.start, s.bytes&^(cacheLine-1)+cacheLine
		}
		in.place = s.bytes - (end - in.start)
		end, s.bytes = max(end, in.start+in.bytes), max(s.bytes, in.place+in.bytes)
	}
}

func (s *standIns) nanos() float64 { return float64(float64(s.bytes) * tuning.NanosPerByteCopied) }

// original reads the pointer from the caller's own struct, which the runtime keeps right when the stack moves.
func (in *standIn) original(job unsafe.Pointer) []byte {
	return unsafe.Slice(*(**byte)(unsafe.Add(job, uintptr(in.word)*stack.WordSize)), in.bytes)
}

// copyIn makes the copies, and points the helpers' struct at them.
func (s *standIns) copyIn(job unsafe.Pointer, shared *jobWords) (copies []byte) {
	if len(s.all) == 0 {
		return nil
	}
	copies = scratch.Get[byte](int(s.bytes) + 1) // so that an empty slice points inside too
	for _, in := range s.all {
		copy(copies[in.place:], in.original(job))
		shared[in.word] = uintptr(unsafe.Pointer(&copies[in.place]))
	}
	return copies
}

func (s *standIns) copyOut(job unsafe.Pointer, copies []byte) {
	for _, in := range s.all {
		copy(in.original(job), copies[in.place:])
	}
	scratch.Put(copies)
}
