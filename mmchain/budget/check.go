package budget

import "github.com/ballast/ballast/internal/ledger"

// The panics for a value that no constructor made, and that so belongs to no tree.
const (
	unmadeBudget      = "budget: the Budget is nil or zero; get one from New, Default or Child"
	unmadeReservation = "budget: the Reservation is nil or zero; get one from Reserve or TryReserve, and check their error"
)

// books returns b as the ledger knows it.
func (b *Budget) books() *ledger.Budget {
	if !(*ledger.Budget)(b).IsMade() {
		panic(unmadeBudget)
	}
	return (*ledger.Budget)(b)
}

func (r *Reservation) books() *ledger.Reservation {
	if !(*ledger.Reservation)(r).IsMade() {
		panic(unmadeReservation)
	}
	return (*ledger.Reservation)(r)
}
