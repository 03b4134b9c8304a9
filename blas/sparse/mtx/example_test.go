package mtx_test

import (
	"errors"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/ballast/ballast/blas/sparse"
	"github.com/ballast/ballast/blas/sparse/mtx"
)

const lowerTriangle = `%%MatrixMarket matrix coordinate real symmetric
% the entry above the diagonal is implied
2 2 2
1 1 4
2 1 -0.5
`

func ExampleRead() {
	m, err := mtx.Read[float64](strings.NewReader(lowerTriangle))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(m.Raw())
	// Output: [0 2 3] [0 1 0] [4 -0.5 -0.5]
}

func ExampleReadDense() {
	m, err := mtx.ReadDense[float32](strings.NewReader(lowerTriangle))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(m.Row(0), m.Row(1))
	// Output: [4 -0.5] [-0.5 0]
}

func ExampleWrite() {
	b := sparse.NewBuilder[float32](2, 3)
	b.Add(1, 2, 0.1)
	m, err := b.Build()
	if err != nil {
		log.Fatal(err)
	}
	if err := mtx.Write(os.Stdout, m); err != nil {
		log.Fatal(err)
	}
	// Output:
	// %%MatrixMarket matrix coordinate real general
	// 2 3 1
	// 2 3 0.1
}

func ExampleMaxEmptyBytes() {
	const file = "%%MatrixMarket matrix coordinate real general\n1000 1 0\n"
	_, err := mtx.Read[float64](strings.NewReader(file), mtx.MaxEmptyBytes(4096))
	fmt.Println(errors.Is(err, mtx.ErrTooLarge))
	fmt.Println(err)
	// Output:
	// true
	// mtx: line 2: the matrix is too large: 1000×1 with 0 entries takes 8000 bytes that hold no entry, but the MaxEmptyBytes option allows 4096
}
