package budget_test

import (
	"context"
	"fmt"
	"log"

	"github.com/ballast/ballast/mmchain/budget"
)

func Example() {
	service := budget.New("service", 1000)
	search, reports := service.Child("search", 800), service.Child("reports", 400)
	search.SetPriority(1)

	job, err := search.Reserve(context.Background(), 700)
	if err != nil {
		log.Fatal(err)
	}
	defer job.Release()
	_, err = reports.TryReserve(350)
	fmt.Println(err)
	// Output: budget "reports": 350 bytes are not free now: 300 are available
}
