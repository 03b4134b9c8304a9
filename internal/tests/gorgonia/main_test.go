package main

func Example() {
	main()
	// Output: [7 10 15 22] on blas.Implementation
}
