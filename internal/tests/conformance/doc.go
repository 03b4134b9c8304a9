// Package conformance tests Ballast's BLAS through its public interface. It holds only tests.
//
// Each routine is described once, by its parameters, the storage of its operands and its formula.
// Every check is driven by that description, and compares with plain loops over complex128.
//
//	go test                      every check, on each backend of this machine
//	go test -short               a tenth of the work, for emulators and the race detector
//	BALLAST_TEST_WIDE=1 go test  more cases, larger shapes and the slow LAPACK tests
//	go test -rapid.seed=N        other cases than the default ones; 0 picks a seed
package conformance
