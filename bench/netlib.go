//go:build netlib && cgo

package bench

/*
// Weak, so that another CBLAS links too. Its own environment variable then sets its threads.
extern void openblas_set_num_threads(int) __attribute__((weak));
static void set_threads(int n) { if (openblas_set_num_threads) openblas_set_num_threads(n); }
*/
import "C"

func setNativeThreads(n int) { C.set_threads(C.int(n)) }
