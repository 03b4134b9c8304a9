package npy

import (
	"bufio"
	"fmt"
	"io"

	"github.com/ballast/ballast/blas"
	"github.com/ballast/ballast/internal/memory"
	"github.com/ballast/ballast/internal/strided"
)

// Array is one to put in an archive, from [Matrix] or [Vector]. It borrows their elements.
type Array struct {
	name string
	header
	// The elements are so many runs of bytes, each a stride after the last.
	bytes                  []byte
	runs, runBytes, stride int
	mistake                error
}

// Matrix returns m as an array of two dimensions.
func Matrix[T blas.Number](name string, m blas.Matrix[T]) Array { return denseFor[T]().array(name, m) }

// Vector returns v as an array of one dimension.
func Vector[T blas.Number](name string, v []T) Array {
	a := Matrix(name, blas.Matrix[T]{Rows: 1, Cols: len(v), Stride: max(len(v), 1), Data: v})
	a.shape = a.shape[1:]
	return a
}

func arrayOf[T blas.Number](name string, m blas.Matrix[T]) Array {
	e := elementOf[T]()
	a := newArray(name, e.descr(), []int{m.Rows, m.Cols}, nil)
	if strided.Check(m.Rows, m.Cols, m.Stride, len(m.Data)) != strided.Sound {
		a.mistake = fmt.Errorf("%d elements with stride %d do not hold a %d×%d matrix", len(m.Data), m.Stride, m.Rows, m.Cols)
	} else if a.bytes = memory.BytesOf(m.Data); m.Stride == m.Cols || m.Cols == 0 {
		a.runBytes = m.Rows * m.Cols * e.size
	} else {
		a.runs, a.runBytes, a.stride = m.Rows, m.Cols*e.size, m.Stride*e.size
	}
	return a
}

func newArray(name, descr string, shape []int, bytes []byte) Array {
	return Array{name: name, header: header{descr: descr, shape: shape}, bytes: bytes, runs: 1, runBytes: len(bytes)}
}

func (a *Array) writeTo(w io.Writer) error {
	buffered := bufio.NewWriterSize(w, chunkBytes) // which passes a long run straight on, and keeps its first error
	_, err := buffered.Write(a.encode())
	for run := 0; run < a.runs && err == nil; run++ {
		_, err = buffered.Write(a.bytes[run*a.stride:][:a.runBytes])
	}
	return buffered.Flush()
}
