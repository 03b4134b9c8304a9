package backend_test

import (
	"errors"
	"fmt"

	"github.com/ballast/ballast/backend"
)

func ExampleCurrent() {
	backend.SetThreads(4)
	defer backend.SetThreads(0)
	info := backend.Current() // fmt.Println(info) gives the whole report
	fmt.Println(info.Name != "", info.Threads)
	// Output: true 4
}

func ExampleInit() {
	backend.Current() // any use of Ballast makes the selection
	err := backend.Init(backend.Options{Name: "too late"})
	fmt.Println(errors.Is(err, backend.ErrAlreadySelected))
	// Output: true
}
