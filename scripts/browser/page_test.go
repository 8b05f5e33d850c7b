//go:build browser

package browser

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"ralph-loop/internal/loop"
	"ralph-loop/internal/report"
)

// probe loads each page in a frame of its own, so that one start of the browser does for every width and scheme.
const probe = `<!doctype html><meta charset="utf-8"><body><script>
const pages = %s, looks = %s, seen = [];
const frames = looks.map(look => {
	const frame = document.createElement("iframe");
	frame.style = "height: 740px; border: 0; width: " + look.Width + "px; color-scheme: " + (look.Dark ? "dark" : "light");
	frame.srcdoc = pages[look.Page];
	return document.body.appendChild(frame);
});
onload = () => {
	frames.forEach((frame, i) => {
		const page = frame.contentDocument, all = query => [...page.querySelectorAll(query)];
		const box = e => e.getBoundingClientRect(), style = e => frame.contentWindow.getComputedStyle(e);
		const text = query => all(query).map(e => e.innerText ?? e.textContent).join(" | ");
		const firstScreen = () => all("h1, dt, dd").filter(e => box(e).height && box(e).bottom <= 740).map(e => e.innerText).join(" | ");
		const unfold = () => { all("details").forEach(d => d.open = true); return ""; };
		const fits = () => unfold() + "fits=" + (page.documentElement.scrollWidth <= page.documentElement.clientWidth);
		try { seen.push(String(eval(looks[i].Ask))); } catch (error) { seen.push(String(error)); }
	});
	document.body.textContent = "SEEN" + JSON.stringify(seen);
};
</script>`

// look is a question to a page, in JavaScript, with patterns that the answer must and must not match.
type look struct {
	Page      string
	Width     int
	Dark      bool
	Ask       string
	want, not string
}

func TestWhatAReaderSees(t *testing.T) {
	const phone, desk, ourTerms = 360, 1100, `(?i)human_escalation|residual|_stop`
	const mergeable = `^Can be merged, with 1 item left out .*ralph/refunds, with 11 commits\. It can be merged.*` +
		`✓ sh check.sh pass.*11 stories verified.*Left out \| US-12: Email a receipt`
	looks := []look{
		{"stories", desk, false, `firstScreen()`, mergeable, "(?i)needs you"},
		{"stories", phone, true, `firstScreen()`, mergeable, ""},
		{"diffs", desk, false, `firstScreen()`, `^Stopped at a limit .*Not ready to merge.*✗ test -f guide.txt fail`, "(?i)can be merged"},

		{"scores", desk, false, `firstScreen()`, `Score \| 75 .*the score 75 has not reached`, `\b20\b`},
		{"scores", desk, false, `text(".pass summary .badge:last-child")`, `^\w+ \| undone \| \w+ \| \w+ \| undone \| undone \| undone$`, "^undone"},
		{"scores", desk, false, `const line = [...all(".curve")[0].points], dots = all("circle");
			[line.length, line.at(-1).y == dots.at(-1).cy.baseVal.value, dots.at(-1).textContent, all(".undone").length, text(".plots .legend")]`,
			`^8,true,Pass 4: 75,4,● kept ✕ undone$`, ""},
		{"large", phone, false, `const labels = all(".plots figure:first-child .rule + text");
			labels.map(e => e.textContent) + " " + labels.every(e => box(e).left >= box(all(".plots figure")[0]).left)`,
			`^1250050,1250475,1250900 true$`, ""},

		{"diffs", desk, false, `all("h2").find(h => h.innerText.startsWith("Changed tests")).nextElementSibling.innerText`, `a_test.go → a_test.go.bak`, "guide"},
		{"diffs", desk, false, `unfold() + text(".diff .removed, .diff .added")`, `-one \| -two \| \+one\\r \| \+two\\r .*-…0+ before \| \+…0+ after`, ""},
		{"diffs", desk, false, `unfold() + text(".file")`, `はい　です 👩\x{200d}💻 a\\u200db.*guide.txt → 案内.txt.*画像.bin`, `\\[0-7]{3}`},

		{"stories", desk, false, `unfold() + text(".item:nth-child(2) .attempt")`, `^Pass 2 refused by the reviewer .*The amount is hard-coded.* \| Pass 3 accepted$`, ""},
		{"stories", desk, false, `all(".item:nth-child(2) .attempt a")[0].hash + " " + all("#pass-2")[0].parentNode.querySelector("summary").innerText`, `^#pass-2 .*refused by the reviewer`, ""},
		{"stories", desk, false, `unfold() + text(".item:last-child")`, `(Pass \d+ refused sh check.sh failed.*){3}ralph/refunds-undone/us-12.*(\+broken mail.*){3}`, ""},
		{"workers", desk, false, `unfold() + text(".item:last-child")`, `not merged .*test ! -f US-3.*On the branch ralph-loop/.*\+part`, ""},

		{"running", phone, false, `firstScreen()`, `^Still running .*Pass 1 of.*In hand \| US-1 Body .*since \d{4}-.*As of`, ""},
		{"cancelled", phone, false, `firstScreen()`, `^Cancelled .*In hand \| US-1 Body .*since \d{4}-`, ""},
		{"waiting", phone, false, `firstScreen()`, `^Waiting \|.*the provider is down.*1: US-1, for 5m`, "background"},

		{"workers", phone, false, `text(".lanes .axis span, .lanes .legend")`, `✗ US-3 \d.*0s \| \w+ \| \w+ \| ✓ merged ✗ not merged$`, ""},
		{"stories", phone, false, `Math.min(...all(".title").map(e => box(e).width)) > 250`, "true", ""},

		{"diffs", desk, false, `const line = all(".diff .added")[0]; line.checkVisibility() + unfold() + " " + line.checkVisibility()`, "^false true$", ""},
		{"stories", desk, false, `style(page.body).color`, `rgb\(27, 32, 40\)`, ""},
		{"stories", desk, true, `style(page.body).color`, `rgb\(228, 232, 239\)`, ""},
		{"doubted", desk, false, `all("h2").sort((a, b) => box(a).top - box(b).top).map(h => h.firstChild.data.trim())`, "^Doubts,Changed tests,Queue,Task$", ""},
	}
	pages := pagesOfRuns(t)
	addRarePages(pages)
	for name := range pages {
		looks = append(looks, look{name, phone, false, `fits() + page.title + text("main")`, "^fits=true", ourTerms})
	}

	_, text := parse(t, render(t, fmt.Sprintf(probe, encoded(t, pages), encoded(t, looks))))
	_, answers, _ := strings.Cut(text, "SEEN")
	var seen []string
	if err := json.Unmarshal([]byte(answers), &seen); err != nil || len(seen) != len(looks) {
		t.Fatalf("the browser answered %.300q: %v", answers, err)
	}
	for i, look := range looks {
		got := regexp.MustCompile(`\s+`).ReplaceAllString(strings.TrimSpace(seen[i]), " ")
		if !regexp.MustCompile(look.want).MatchString(got) || look.not != "" && regexp.MustCompile(look.not).MatchString(got) {
			t.Errorf("%s at %d px: %s\n got %s\nwant %s\n not %s", look.Page, look.Width, look.Ask, got, look.want, look.not)
		}
	}
}

// pagesOfRuns builds the binary, and returns the pages of the loops in testdata/runs.sh by name.
func pagesOfRuns(t *testing.T) map[string]string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	folder := t.TempDir()
	if out, err := exec.CommandContext(ctx, "go", "build", "-o", folder, "ralph-loop/cmd/ralph-loop").CombinedOutput(); err != nil {
		t.Fatalf("building: %v\n%s", err, out)
	}
	script, err := filepath.Abs("testdata/runs.sh")
	if err != nil {
		t.Fatal(err)
	}
	runs := exec.CommandContext(ctx, "sh", script)
	runs.Dir, runs.Env, runs.WaitDelay = folder, []string{"PATH=" + folder + ":" + os.Getenv("PATH")}, 5*time.Second
	out, runErr := runs.CombinedOutput()
	pages := map[string]string{}
	for _, name := range []string{"stories", "scores", "diffs", "workers", "running", "cancelled"} {
		page, err := os.ReadFile(filepath.Join(folder, name+".html"))
		if err != nil || runErr != nil {
			t.Fatalf("%v, %v\n%s", err, runErr, out)
		}
		pages[name] = string(page)
	}
	return pages
}

// addRarePages makes those that no quick run gives.
func addRarePages(pages map[string]string) {
	now := time.Now()
	pages["waiting"] = report.HTML(report.View{
		Active: true, Status: loop.Waiting, Reason: "the provider is down",
		Workers: []loop.Worker{{Number: 1, Item: "US-1", Since: now.Add(-5 * time.Minute)}},
	}, nil, report.Work{}, now)
	pages["large"] = report.HTML(report.View{Status: loop.PlateauStop}, []loop.Record{
		{Pass: 1, Score: "1250050"}, {Pass: 2, Score: "1250900", Decision: loop.PlateauStop},
	}, report.Work{}, now)

	patch := "@@ -1 +1 @@\n-want(5)\n+" + strings.Repeat("wide", 500)
	test := report.NewFile(loop.Change{Path: strings.Repeat("deep/", 60) + "a_test.go"}, patch, true)
	item := report.Item{ItemView: report.ItemView{ID: "US-1"}, Changes: report.Changes{Files: []report.File{test}}}
	view := report.View{Status: loop.Complete, Doubts: []string{"a test was weakened"}, Queue: &report.QueueView{Total: 1}}
	pages["doubted"] = report.HTML(view, nil, report.Work{Items: []report.Item{item}}, now)
}

func encoded(t *testing.T, value any) []byte {
	t.Helper()
	data, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return data
}
