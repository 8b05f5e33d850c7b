package report

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"ralph-loop/internal/loop"
)

func TestItemsHaveTheirWork(t *testing.T) {
	view, records, work := withWork(sample(4))
	view.Doubts = []string{"a test was weakened"}
	wantInOrder(t, Markdown(view, records, work), "## Doubts", "## Changed tests", "`pay_test.go` (modified for US-1, +1 −1)",
		"| US-1 | abc1234 | 2 files, +2 −1: refund.go, pay_test.go | 3m57s | 47.9k tokens, $0.40 | verified: TestStore failed before, and passes now |")
	wantInOrder(t, pageOf(view, records, work), "a test was weakened", "Changed tests", `<span class="removed">-want(5)`, "Store refunds",
		"verified: TestStore failed before", "$0.40", "abc1234", `<span class="added">+++count`)
	wantInOrder(t, PullRequest(view, records, work, strings.Clone), "Stopped at a limit", "## Needs a look", "### Doubts",
		"### Not done", "US-3: Email a receipt (no mail key)", "### Changed tests", "### US-1: Store refunds",
		"abc1234 feat: US-1 - Store refunds", "> Verified: TestStore failed before", "## Checks")
}

func TestNoReportRecommendsItself(t *testing.T) {
	for _, s := range []loop.State{
		{Status: loop.Complete, Basis: loop.FailedBefore("make", nil)}, {Status: loop.Complete, Doubts: []loop.Doubt{{}}}, {Status: loop.PlateauStop},
		{Status: loop.BudgetStop, Pass: 1, Limit: loop.Limit{Max: 1}}, {Status: loop.HumanEscalation}, {Status: loop.Paused}, {Status: loop.SafetyStop},
	} {
		view := ViewOf(s, "resume")
		for _, report := range []string{Markdown(view, nil, Work{}), pageOf(view, nil, Work{}), PullRequest(view, nil, Work{}, strings.Clone)} {
			if strings.Contains(report, "ralph-loop report") {
				t.Errorf("%q stays in the report of %s", view.NextStep, s.Status)
			}
		}
	}
}

func TestDiffsAreBounded(t *testing.T) {
	long := NewFile(loop.Change{Path: "a"}, "@@\n"+strings.Repeat("+"+strings.Repeat("<", 1000)+"\n", 500), false)
	test := NewFile(loop.Change{Path: "z_test.go"}, "@@\n-the assertion\n", true)
	page := pageOf(View{Status: loop.Complete}, nil, Work{Changes: Changes{Files: append(slices.Repeat([]File{long}, 300), test)}})
	wantInOrder(t, page, "-the assertion", "101 more lines, which <code>ralph-loop diff</code> shows", "501 more lines", "and 101 more files")
	if len(page) > mostDiffBytes+100_000 {
		t.Errorf("the page has %d bytes", len(page))
	}
}

func TestATerminalSeesControlCharactersSpelledOut(t *testing.T) {
	got := forTerminal("@@ -1 +1 @@\n+\ta\x1b[2J\u202e\rb\r\n", true)
	if want := "\x1b[36m@@ -1 +1 @@\x1b[0m\n\x1b[32m+\ta" + `\x1b[2J\u202e\rb` + "\x1b[0m\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOnlyASoundBranchCanBeMerged(t *testing.T) {
	for want, spoil := range map[string]func(*View, *loop.Record, *Work){
		"It can be merged":      func(*View, *loop.Record, *Work) {},
		"still at work":         func(v *View, _ *loop.Record, _ *Work) { v.Active = true },
		"broke a safety rule":   func(v *View, _ *loop.Record, _ *Work) { v.Status = loop.SafetyStop },
		"1 open doubt":          func(v *View, _ *loop.Record, _ *Work) { v.Doubts = []string{"a test"} },
		"no check has run":      func(v *View, _ *loop.Record, _ *Work) { v.Checks = nil },
		"not every check":       func(v *View, _ *loop.Record, _ *Work) { v.Checks[0].Result = loop.Unavailable },
		"a commit has a secret": func(_ *View, r *loop.Record, _ *Work) { r.Notices = loop.Notices{{Kind: loop.SecretCommitted}} },
		"nothing on it":         func(_ *View, _ *loop.Record, w *Work) { w.Commits = nil },
		"it lacks, to a.go":     func(_ *View, _ *loop.Record, w *Work) { w.Uncommitted = []string{"a.go"} },
		"of unfinished work":    func(_ *View, _ *loop.Record, w *Work) { w.Items[1].Commits = w.Commits },
	} {
		view, records, work := withWork(sample(1))
		view.Branch, view.Checks = "refunds", []loop.Check{{Command: "make", Result: loop.Passed}}
		spoil(&view, &records[0], &work)
		page := pageOf(view, records, work)
		if !strings.Contains(page, want) || strings.Contains(page, "be merged") != (want == "It can be merged") {
			t.Errorf("want %q in %v", want, newSummary(view, records, work, started()))
		}
	}
}

func TestAPullRequestLinksNothing(t *testing.T) {
	acts := regexp.MustCompile(`(?im)@\w|#\d|gh-\d|://|www\.\w|/issues/\d|<|[^\\]\[|&#\d|^#+ out|^` + "```")
	for _, text := range []string{
		"@octocat", "`@org/team`", "@\x1b[0moctocat", "Fixes #12", "closes o/r#12", "fixes GH-12", "&#35;12 &#64;octocat", "#3",
		"resolves https://github.com/o/r/issues/12", "www.example.com", "![a](b) [c]: d", "<img src=x> <!-- `<b>`", "a\n\n# out\n```", "a | b \\| c",
	} {
		view, records := saying(text)
		view.Doubts, records[1].Review = []string{text}, &loop.Review{Findings: []loop.Finding{{File: text, Problem: text}}}
		for _, work := range []Work{workSaying(text), {}} {
			if pr := PullRequest(view, records, work, strings.Clone); acts.MatchString(pr) {
				t.Errorf("%q gives %q in:\n%s", text, acts.FindString(pr), pr)
			}
		}
	}
}

func TestAPullRequestFitsGitHub(t *testing.T) {
	for _, text := range []string{"|", strings.Repeat("<", 40), strings.Repeat("<|", 500)} {
		view, records := saying(text)
		work := workSaying(text)
		view.Doubts, view.Checks = slices.Repeat([]string{text}, 2000), slices.Repeat(view.Checks, 2000)
		records[1].Review = &loop.Review{Findings: slices.Repeat([]loop.Finding{{Problem: text}}, 2000)}
		work.Items, work.Commits = slices.Repeat(work.Items, 2000), slices.Repeat(work.Commits, 2000)
		if pr := PullRequest(view, records, work, strings.Clone); len(pr) > 65536 || !strings.Contains(pr, "more items") {
			t.Errorf("%d bytes for %.10q", len(pr), text)
		}
	}
}

func TestOneIsSingular(t *testing.T) {
	got := strings.Join(spending(loop.Spend{Usage: loop.Usage{Tokens: 2, ToolCalls: 1}}, nil), ", ")
	if want := "0s, 2 tokens, 1 tool call"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCommandsNameAWorktreesLoop(t *testing.T) {
	view := ViewOf(loop.State{ID: "L", Status: loop.Paused, Branch: loop.Branch{Worktree: true}}, "resume")
	view.Approvals = []string{"make"}
	long := NewFile(loop.Change{Path: "a"}, "@@\n"+strings.Repeat("+line\n", 500), false)
	wantInOrder(t, pageOf(view, nil, Work{Changes: Changes{Files: []File{long}}}), "ralph-loop diff --loop L")
	wantInOrder(t, Status(view, time.Now()), "ralph-loop allow --loop L")
}
