package libsvm_test

import (
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/ballast/ballast/blas/sparse/libsvm"
)

func ExampleRead() {
	const file = `# three rows, the second empty
+1 1:0.5 4:2
-1
-1 3:7 2:1E2
`
	data, err := libsvm.Read[float64](strings.NewReader(file))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(data.X.Dims())
	fmt.Println(data.X.Raw())
	fmt.Println(data.Labels)
	// Output:
	// 3 4
	// [0 2 2 4] [0 3 1 2] [0.5 2 100 7]
	// [1 -1 -1]
}

func ExampleZeroBased() {
	const file = "1 0:5 2:6\n"
	_, err := libsvm.Read[float32](strings.NewReader(file))
	fmt.Println(err)

	data, err := libsvm.Read[float32](strings.NewReader(file), libsvm.ZeroBased())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(data.X.Dims())
	// Output:
	// libsvm: line 1: feature "0:5": index 0, but indices start at 1 unless the ZeroBased option is given
	// 1 3
}

// A test file gets the columns of its training file.
func ExampleColumns() {
	train, err := libsvm.Read[float64](strings.NewReader("1 1:2 3:4\n"))
	if err != nil {
		log.Fatal(err)
	}
	_, cols := train.X.Dims()
	test, err := libsvm.Read[float64](strings.NewReader("0 2:5 9:6\n"), libsvm.Columns(cols), libsvm.DropExtraFeatures())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(test.X.Dims())
	fmt.Println(test.Dropped, "dropped")
	// Output:
	// 1 3
	// 1 dropped
}

func ExampleRows() {
	for row, err := range libsvm.Rows[float32](strings.NewReader("2 qid:7 1:0.5 4:2\n0 qid:7 3:1\n")) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(row.Label, row.QueryID, row.Features.Indices, row.Features.Values)
	}
	// Output:
	// 2 7 [0 3] [0.5 2]
	// 0 7 [2] [1]
}

func ExampleWrite() {
	data, err := libsvm.Read[float64](strings.NewReader("+1 4:2 1:0.50\n-1\n"))
	if err != nil {
		log.Fatal(err)
	}
	if err := libsvm.Write(os.Stdout, data, libsvm.ZeroBased()); err != nil {
		log.Fatal(err)
	}
	// Output:
	// 1 0:0.5 3:2
	// -1
}
