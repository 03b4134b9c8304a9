// Package bench times Ballast beside gonum, beside a native library with the netlib build tag, and beside SciPy and
// scikit-learn if BALLAST_PYTHON names an interpreter that has them.
//
//	go test -tags netlib -run '^$' -bench Gemm/gemm/d ./bench -rounds 9 > results.txt
//	benchstat -col /impl -ignore /round -filter '-.unit:ns/op' results.txt
//
// Ballast runs on its best Go backend unless BALLAST_BACKEND names another. Every case runs on one thread and on all.
// The command in the compare directory times the same cases beside more peers, each in its own process.
// That in the scaling directory models more cores than the machine has.
package bench
