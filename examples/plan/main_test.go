package main

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/ballast/ballast/examples/internal/cli"
	"github.com/ballast/ballast/mmchain/plan"
)

const tall = "-rows 100000000 -cols 1000 -nonzeros 999978303 "

func explain(args string) (status int, stdout, stderr string) {
	var out, errs strings.Builder
	status = run(strings.Fields(args), &out, &errs)
	return status, out.String(), errs.String()
}

func TestStrategies(t *testing.T) {
	for args, want := range map[string]plan.Strategy{
		"-memory 14GiB": plan.InMemory, "-memory 2GiB": plan.PartlyOnDisk, "-memory 2GiB -ranks 8": plan.Distributed,
	} {
		var got plan.Plan
		_, text, stderr := explain(tall + args + " -json")
		if err := json.Unmarshal([]byte(text), &got); err != nil || got.Candidate.Strategy != want {
			t.Errorf("%s: got %v, %v, want %s\n%s", args, got.Candidate, err, want, stderr)
		}
		if _, table, _ := explain(tall + args); table != got.String()+"\n" {
			t.Errorf("%s: the table is not that of the JSON:\n%s", args, table)
		}
	}
}

func TestFailures(t *testing.T) {
	for _, test := range []struct {
		args    string
		status  int
		message string
	}{
		{tall + "-memory 100MB", cli.ExitFailure, "the least that would do is"},
		{tall + "-memory 2GiB -disk 0", cli.ExitFailure, "the least that would do is 10"},
		{tall, cli.ExitUsage, "-memory is required"},
		{tall + "-memory lots", cli.ExitUsage, "not a size"},
		{tall + "-memory 1,5GiB", cli.ExitUsage, "not a size"},
		{tall + "-memory 1GiB -element int8", cli.ExitUsage, "int8"},
		{tall + "-memory 1GiB -rows -1", cli.ExitUsage, "Rows is negative"},
		{tall + "-memory 1GiB file", cli.ExitUsage, "unexpected"},
		{"-h", 0, "-nonzeros"},
	} {
		if status, stdout, stderr := explain(test.args); status != test.status || stdout != "" || !strings.Contains(stderr, test.message) {
			t.Errorf("%s: got status %d, want %d and %q\n%s%s", test.args, status, test.status, test.message, stderr, stdout)
		}
	}
}
