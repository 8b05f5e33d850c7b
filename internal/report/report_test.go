package report

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"ralph-loop/internal/loop"
)

func wantInOrder(t *testing.T, text string, parts ...string) {
	t.Helper()
	rest := text
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Fatalf("%q is missing or out of order in:\n%s", part, text)
		}
	}
}

func TestStatus(t *testing.T) {
	view, _ := sample(4)
	wantInOrder(t, Status(view, started().Add(time.Hour)), "budget_stop (limit reached) after 4 of 4 passes", "the limit is used up", "Add refunds", "DONE",
		"session s1 in claude, since 2026-03-04 22:00 UTC (1h ago)", "($1.50 left)", "✗ go test ./...: fail (exit 1)", "unavailable (exit 127)",
		"lint: met (checked by a command)", "documented: not met (the agent says so): no examples yet", "target 0.9",
		"1 of 3 done (33%)", "US-2 Partial refunds", "US-3", "git push origin main", "ralph-loop allow", "make deploy-check", "--max-iterations")
	wantInOrder(t, Status(View{Status: loop.Running, Iteration: 2, MaxIterations: 5}, started()), "running, pass 3 of 5", "/cancel-ralph")
	wantInOrder(t, Status(View{Status: loop.None}, started()), "No loop")
}

func TestOnlyAVerifiedLoopIsCalledVerified(t *testing.T) {
	for _, verified := range []bool{false, true} {
		s := loop.State{Status: loop.Complete, Pass: 1}
		if verified {
			s.Basis = loop.FailedBefore("make", nil)
		}
		view := ViewOf(s, "")
		for _, text := range []string{Status(view, started()), Markdown(view, nil, Work{}), pageOf(view, nil, Work{}), Frame(view, nil, Live{}, 100, false)} {
			if strings.Contains(text, "Verified") != verified || strings.Contains(text, "rests on the agent") == verified {
				t.Errorf("verified is %v in:\n%s", verified, text)
			}
		}
	}
}

func TestLine(t *testing.T) {
	view, _ := sample(4)
	for want, view := range map[string]View{
		"":                                   {Status: loop.None},
		"ralph-loop running pass 3/5":        {Status: loop.Running, Iteration: 2, MaxIterations: 5},
		"ralph-loop complete 2/5 · verified": {Status: loop.Complete, Iteration: 2, MaxIterations: 5, Verified: true},
		"ralph-loop budget_stop 4/4 · limit reached · items 1/3 · checks 1/3 · score 0.733 · $1.80": view,
	} {
		if got := Line(view); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestLog(t *testing.T) {
	_, records := sample(3)
	wantInOrder(t, Log(records), "Pass 1 · US-2 · continue", "Moved rounding", "totals round twice", "2 files: ledger/round.go, …", "(+0.02)",
		"Pass 2", "promise refused", "Pass 3", "budget_stop (limit reached)", "protected files", "pass (flaky)")
	wantInOrder(t, Log(nil), "No pass")
}

func TestMarkdown(t *testing.T) {
	wantInOrder(t, Markdown(withWork(sample(4))), "# Stopped at a limit", "`budget_stop` (limit reached) after 4 of 4 passes", "## Recommendation", "ask for a sandbox key",
		"## Gaps", "`make e2e` could not run (exit 127)", "## Flaky", "(pass 3)", "`git push origin main`", "protected files were changed (pass 4)",
		"checked by a command", "| lint | met |", "the agent says so", "| documented | not met | no examples yet |", "got 0, want 5",
		"| US-3 | Email a receipt | residual (left undone) | 3 | no mail key |", "| 2 | US-2 | continue, promise refused | 1/3 |")
}

func TestMarkdownText(t *testing.T) {
	for text, want := range map[string]string{
		"plateau_stop in `a_b *c*` & more": "plateau_stop in `a_b *c*` & more",
		"# a\n\n<img> ![b](c) _d_ &lt;":    `\# a &lt;img> !\[b\](c) \_d\_ \&lt;`,
		"`a | <b>` and `":                  "\\`a | &lt;b>\\` and \\`",
		"`a | <b>`":                        "\\`a | &lt;b>\\`",
		"#1":                               "#1",
	} {
		if got := markdownText(text); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
	if got := codeBlock("```\n# out"); got != "``````text\n```\n# out\n``````" {
		t.Errorf("the block can be closed from inside: %q", got)
	}
}

func pageOf(view View, records []loop.Record, work Work) string {
	return HTML(view, records, work, started())
}

func TestHTML(t *testing.T) {
	wantInOrder(t, pageOf(withWork(sample(4))), "<h1>Stopped at a limit", "After 4 of 4 passes", "no mail key", ">left undone<", "Score by pass", "<polyline", "Cost by pass", "<rect", "Checks by pass",
		`href="#pass-3" title="Pass 3: pass (flaky)"`, "no examples yet", `id="pass-3"`, "ledger/round.go", "got 0, want 5")
	short, long := pageOf(withWork(sample(1000))), pageOf(withWork(sample(10000)))
	// The grid has three rows of links, and the one item with a pass has a link to it.
	if len(long) > 11*len(short) || strings.Count(long, `href="#pass-`) > 3*mostCells+1 {
		t.Errorf("%d bytes for 1,000 passes, and %d for 10,000", len(short), len(long))
	}
}

func FuzzTextStaysText(f *testing.F) {
	for _, seed := range []string{"\x1b[2J\x1b]0;title\a\r\u202e", `"><zz onload='x'>`, "`<zz>`", "NaN", "1e308", "-", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		view, records := saying(text)
		work := workSaying(text)
		page := pageOf(view, records, work)
		live := Live{Tool: text, Note: text, Workers: []string{text}}
		for _, shown := range []string{Status(view, started()), Line(view), Log(records), Pass(records, 1, text, text),
			Markdown(view, records, work), PullRequest(view, records, work, strings.Clone), forTerminal(text, false), page, Frame(view, records, live, 60, false)} {
			if strings.ContainsAny(shown, "\x1b\a\r\x00\u202e") {
				t.Errorf("a control character is in %q", shown)
			}
		}
		if strings.Contains(page, "<zz") || strings.Contains(page, "onload='") || strings.Contains(page, `y="NaN`) {
			t.Errorf("%q broke the page", text)
		}
	})
}

func TestFrame(t *testing.T) {
	view, records := sample(4)
	view.Status, view.MaxIterations = loop.Running, 9
	live := Live{Tool: "Bash", Note: "rate limited", Workers: []string{"US-4"}}
	wantInOrder(t, Frame(view, records, live, 80, false), "running pass 5 of 9", "███░░░", "1 of 3 done", "US-2", "Bash", "US-4",
		"✗ go test ./...", "✓ lint", "▁▅▇█ 0.733", "$1.80", "rate limited")
	wantInOrder(t, Frame(view, records, live, 80, true), "\x1b[31m✗\x1b[0m")
}

func TestFrameCallsNoQuestionAFailure(t *testing.T) {
	items := []ItemView{{ID: "asks", Question: "Which port?"}, {ID: "broke"}}
	view := View{Status: loop.Running, Queue: &QueueView{Total: 2, Failed: []string{"asks", "broke"}, Items: items}}
	frame := Frame(view, nil, Live{}, 80, false)
	wantInOrder(t, frame, "failed", "broke")
	if strings.Contains(frame, "asks") {
		t.Errorf("an item that waits for an answer is listed as failed:\n%s", frame)
	}
}

func TestFrameFitsItsWidth(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		view, records := saying(rapid.StringOfN(rapid.RuneFrom([]rune("a 完🎉\u0301\n\t")), 0, 120, -1).Draw(t, "text"))
		width := rapid.IntRange(1, 120).Draw(t, "width")
		for line := range strings.SplitSeq(Frame(view, records, Live{}, width, false), "\n") {
			if used := len([]rune(line)) + strings.Count(line, "完") + strings.Count(line, "🎉") - strings.Count(line, "\u0301"); used > width {
				t.Fatalf("%q takes %d columns", line, used)
			}
		}
	})
}

func TestScreenRedraws(t *testing.T) {
	var out strings.Builder
	width, height := 80, 24
	screen := &Screen{out: &out, size: func() (int, int) { return width, height }}
	view := View{Status: loop.Running, Prompt: strings.Repeat("x", 50)}
	frame := Frame(view, nil, Live{}, 79, false)
	step := func(action func(), want string) {
		t.Helper()
		out.Reset()
		if action(); out.String() != want {
			t.Errorf("wrote %q, want %q", out.String(), want)
		}
	}
	draw := func() { screen.Draw(view, nil, Live{}) }
	step(draw, frame)
	step(draw, "")
	step(func() { screen.Print("a\x1b[2J line") }, "\r\x1b[4A\x1b[Ja line\n"+frame)
	width, height = 40, 2
	step(draw, "\r\x1b[5A\x1b[J"+strings.SplitAfter(frame, "\n")[0])
	step(func() { screen.Close(); screen.Print("after") }, "after\n")
}

func TestScreenOnAFileOnlyPrints(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "out"))
	if err != nil {
		t.Fatal(err)
	}
	screen := NewScreen(file)
	screen.Draw(View{Status: loop.Running}, nil, Live{})
	screen.Print("a line")
	if err := file.Close(); err != nil {
		t.Fatal(err)
	}
	if got, err := os.ReadFile(file.Name()); err != nil || screen.Terminal() || string(got) != "a line\n" {
		t.Errorf("wrote %q, error %v", got, err)
	}
}

func BenchmarkHTML(b *testing.B) {
	for _, passes := range []int{1000, 10000} {
		view, records := sample(passes)
		b.Run(strconv.Itoa(passes), func(b *testing.B) {
			for b.Loop() {
				pageOf(withWork(view, records))
			}
		})
	}
}
