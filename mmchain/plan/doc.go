// Package plan is the cost model of the chain Xᵀ·f(X·V), and of general products. It works from numbers alone, and touches no data.
//
// [SizeOf] gives the bytes of a matrix in a [Layout]. [Price] gives the memory and the work of one [Candidate], and
// [Choose] picks among several. A plan costs the operands that its method really holds, in their real layout and
// orientation, so Xᵀ fitting in memory says nothing about X.
//
// With [Rates] from mmchain.Calibrate, a plan has its seconds too, and mmchain.Follow builds it.
//
// [Order] finds the best order for a product of any factors, within a limit on memory, and [EstimateNonZeros]
// predicts how full a sparse product is.
//
// Every size is in bytes. For Ballast's own layouts, a [Plan] is an upper bound on what an operator takes, however the
// entries are spread over the rows. Arithmetic saturates at [Unlimited], and a saturated plan is rejected.
// The structs here round-trip through encoding/json, and the functions are pure.
package plan
