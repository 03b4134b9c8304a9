package budget

// The panics for a value that no constructor made, and that so belongs to no tree.
const (
	unmadeBudget      = "budget: the Budget is nil or zero; get one from New, Default or Child"
	unmadeReservation = "budget: the Reservation is nil or zero; get one from Reserve or TryReserve, and check their error"
)

func (b *Budget) mustBeMade() {
	if b == nil || b.tree == nil {
		panic(unmadeBudget)
	}
}

func (r *Reservation) mustBeMade() {
	if r == nil || r.budget == nil {
		panic(unmadeReservation)
	}
}
