package report

import (
	"strconv"
	"time"

	"ralph-loop/internal/loop"
)

func started() time.Time { return time.Date(2026, 3, 4, 22, 0, 0, 0, time.UTC) }

// sample is a loop that ran out of passes, with one of everything.
func sample(passes int) (View, []loop.Record) {
	var records []loop.Record
	var used loop.Spend
	for pass := 1; pass <= passes; pass++ {
		used.Seconds += float64(200 + pass*37%90)
		used.Usage = used.Plus(loop.Usage{Tokens: int64(40_000 + pass*7919%30_000), Cost: 0.2 + float64(pass*7%5)/10, ToolCalls: 21})
		tests := loop.Check{Role: loop.RoleVerify, Command: "go test ./...", Result: loop.Passed, Flaky: pass == 3}
		if pass%4 != 3 {
			tests.Result, tests.Exit, tests.Output = loop.Failed, 1, "--- FAIL: TestRefund\n    refund_test.go:31: got 0, want 5"
		}
		records = append(records, loop.Record{
			Pass: pass, At: started().Add(time.Duration(used.Seconds) * time.Second), Item: "US-2", Used: used,
			Summary: "Moved rounding into the ledger.", Hypothesis: "totals round twice", NextAction: "ask for a sandbox key",
			Files: []loop.Change{{Path: "ledger/round.go", Kind: "modified"}}, FileCount: 2, Promised: pass == 2,
			Score: strconv.FormatFloat(0.9-1/float64(pass+2), 'f', 3, 64), Delta: "0.02", Decision: loop.Continue,
			Checks: []loop.Check{
				tests, {Role: loop.RoleCriterion, Name: "lint", Command: "go vet ./...", Result: loop.Passed},
				{Role: loop.RoleVerify, Command: "make e2e", Result: loop.Unavailable, Cause: "exit 127"},
			},
		})
	}
	last := &records[passes-1]
	last.Decision, last.Warnings = loop.BudgetStop, []string{"protected files were changed"}
	return View{
		Status: loop.BudgetStop, Reason: "the limit is used up; `go test ./...` failed", Iteration: passes, MaxIterations: passes,
		Prompt: "Add refunds to the checkout", Promise: "DONE", SessionID: "s1", ID: "a1b2", Host: "claude", StartedAt: started(),
		NextStep: "resume with --max-iterations.", Used: used, Left: map[string]float64{"cost": 1.5}, Checks: last.Checks,
		Criteria: []loop.CriterionState{{Name: "lint", Met: true, Checked: true}, {Name: "documented", Blocker: "no examples yet"}},
		Score:    &ScoreView{Current: last.Score, Best: last.Score, Baseline: "0.4", Target: "0.9"},
		Queue: &QueueView{Total: 3, Done: 1, Pending: 1, Residual: 1, Percent: 33, Current: new("US-2"), Failed: []string{"US-3"},
			Items: []ItemView{
				{ID: "US-1", Title: "Store refunds", Outcome: "done", Attempts: 1},
				{ID: "US-2", Title: "Partial refunds", Outcome: "pending", Attempts: 2},
				{ID: "US-3", Title: "Email a receipt", Outcome: "residual", Cause: "no mail key", Attempts: 3},
			}},
		Denied: []string{"git push origin main"}, Approvals: []string{"make deploy-check"}, Warnings: []string{"test files were edited"},
	}, records
}

// saying is the sample with text in place of everything that an agent, a check or a file can write.
func saying(text string) (View, []loop.Record) {
	view, records := sample(2)
	check := loop.Check{Role: loop.Role(text), Command: text, Name: text, Result: loop.Unavailable, Cause: text, Output: text, Log: text, Flaky: true}
	list := []string{text}
	view.Reason, view.Prompt, view.Promise, view.SessionID, view.ID, view.Host, view.File, view.NextStep = text, text, text, text, text, text, text, text
	view.Checks, view.Denied, view.Approvals, view.Warnings = []loop.Check{check}, list, list, list
	view.Criteria = []loop.CriterionState{{Name: text, Blocker: text}}
	view.Score = &ScoreView{Current: text, Best: text, Baseline: text, Target: text}
	view.Queue = &QueueView{Current: &text, Failed: list, Error: text, Items: []ItemView{{ID: text, Title: text, Outcome: text, Cause: text}}}
	records[1] = loop.Record{
		Pass: 2, Item: text, Files: []loop.Change{{Path: text, Kind: text}}, Summary: text, Hypothesis: text, NewEvidence: text, NextAction: text,
		Checks: view.Checks, Score: text, Delta: text, Warnings: list, Residuals: list, Decision: loop.Status(text), Reason: text,
	}
	return view, records
}

// withWork gives the sample's first item a commit, a new file and a changed test.
func withWork(view View, records []loop.Record) (View, []loop.Record, Work) {
	work := Work{Changes: Changes{Commits: []Commit{{ID: "abc1234", Subject: "feat: US-1 - Store refunds"}}, Files: []File{
		NewFile(loop.Change{Path: "refund.go", Kind: "added"}, "diff --git a b\n+++ b\n@@ -0,0 +1 @@\n+++count\n", false),
		NewFile(loop.Change{Path: "pay_test.go", Kind: "modified"}, "diff --git a b\n@@ -1 +1 @@\n-want(5)\n+want(0)\n", true),
	}}}
	for _, item := range view.Queue.Items {
		work.Items = append(work.Items, Item{ItemView: item})
	}
	first := &work.Items[0]
	first.Changes, first.Passes, first.Accepted, first.Spent = work.Changes, []int{1}, &records[0], records[0].Used
	first.Verdict, first.Why = loop.Verified, "TestStore failed before, and passes now"
	return view, records, work
}

// workSaying is to Work what saying is to a view.
func workSaying(text string) Work {
	list := []string{text}
	changes := Changes{Commits: []Commit{{ID: "abc1234", Subject: text, Body: text}}, Note: text, Files: []File{
		NewFile(loop.Change{Path: text, Kind: text}, text+"\n@@ "+text+"\n+"+text, true),
	}}
	item := Item{
		ItemView: ItemView{ID: text, Title: text, Outcome: "done", Cause: text, Why: text}, Changes: changes, Passes: []int{1}, With: list, Doubts: list,
		Accepted: &loop.Record{Checks: []loop.Check{{Command: text, Result: loop.Passed}}},
	}
	undone := item
	undone.Outcome = text
	return Work{Changes: changes, Items: []Item{item, undone}, Rest: changes}
}
