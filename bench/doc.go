// Package bench times Ballast beside gonum, and with the netlib build tag beside a native library too.
//
//	go test -tags netlib -run '^$' -bench . -count 6 ./bench > results.txt
//	benchstat -col /impl -filter '-.unit:ns/op' results.txt
//
// Ballast runs on its best Go backend unless BALLAST_BACKEND names another. Every case runs on one thread and on all.
package bench
