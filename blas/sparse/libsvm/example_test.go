package libsvm_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/ballast/ballast/blas/sparse/libsvm"
)

func ExampleRead() {
	const file = `# three rows, the second empty
+1 1:0.5 4:2
-1
-1 3:7 2:1E2
`
	x, labels, err := libsvm.Read[float64](strings.NewReader(file))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(x.Dims())
	fmt.Println(x.Raw())
	fmt.Println(labels)
	// Output:
	// 3 4
	// [0 2 2 4] [0 3 1 2] [0.5 2 100 7]
	// [1 -1 -1]
}

func ExampleZeroBased() {
	const file = "1 0:5 2:6\n"
	_, _, err := libsvm.Read[float32](strings.NewReader(file))
	fmt.Println(err)

	x, _, err := libsvm.Read[float32](strings.NewReader(file), libsvm.ZeroBased())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(x.Dims())
	// Output:
	// libsvm: line 1: feature "0:5": index 0, but indices start at 1 unless the ZeroBased option is given
	// 1 3
}
