//go:build browser

// Package browser tests the HTML report in headless Chromium: go test -tags browser ./scripts/browser
package browser

import (
	"context"
	"encoding/xml"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"ralph-loop/internal/loop"
	"ralph-loop/internal/report"
)

// hostile tries to leave each context that the page puts text in. Its addresses are on the test's own server.
const hostile = `"'></pre></code></title></style><img src=/img onerror=document.title=1><script>document.title=1</script>&amp;`

func TestAgentTextStaysText(t *testing.T) {
	list := []string{hostile}
	checks := []loop.Check{{Command: hostile, Result: loop.Unavailable, Cause: hostile, Output: "output " + hostile, Flaky: true}}
	view := loop.View{
		Status: loop.HumanEscalation, Iteration: 1, Reason: "reason " + hostile, Prompt: "task " + hostile, Promise: hostile, NextStep: hostile,
		Checks: checks, Denied: list, Approvals: list, Warnings: list, Score: &loop.ScoreView{Current: "1", Target: hostile},
		Criteria: []loop.CriterionState{{Name: hostile, Blocker: "blocker " + hostile}},
		Queue:    &loop.QueueView{Total: 1, Items: []loop.ItemView{{ID: hostile, Title: "title " + hostile, Cause: hostile}}},
	}
	changes := report.Changes{Commits: []report.Commit{{ID: "abc1234", Subject: "subject " + hostile}}, Files: []report.File{
		report.NewFile(loop.Change{Path: "file " + hostile}, "@@ -0,0 +1 @@\n+line "+hostile, true),
	}}
	work := report.Work{Items: []report.Item{{ItemView: view.Queue.Items[0], Changes: changes, Doubts: list}}, Rest: changes}
	page := report.HTML(view, []loop.Record{{
		Pass: 1, Item: hostile, Summary: "summary " + hostile, Hypothesis: "`" + hostile + "`", Checks: checks, Score: "1",
		Files: []loop.Change{{Path: "path " + hostile}}, Decision: loop.HumanEscalation,
	}}, work)

	// Without its policy the page has only its escaping to rely on.
	withoutPolicy := strings.Replace(page, "Content-Security-Policy", "Disabled", 1)
	elements, text := parse(t, render(t, withoutPolicy))
	for _, element := range elements {
		if name := element.Name.Local; name == "script" || name == "img" {
			t.Errorf("the page has a %s element", name)
		}
		for _, attribute := range element.Attr {
			name := attribute.Name.Local
			if strings.HasPrefix(name, "on") || name == "src" || name == "href" && !strings.HasPrefix(attribute.Value, "#") {
				t.Errorf("%s has %s=%q", element.Name.Local, name, attribute.Value)
			}
		}
	}
	for _, field := range []string{"Reason", "task", "output", "blocker", "title", "summary", "path", "subject", "file", "+line"} {
		if !strings.Contains(text, field+" "+hostile) {
			t.Errorf("the %s is not shown as it was written", field)
		}
	}
	if !slices.ContainsFunc(elements, func(e xml.StartElement) bool { return e.Name.Local == "polyline" }) {
		t.Error("the score is not plotted")
	}
}

// layoutProbe notes what a reader sees: the headings from the top down, and a diff before and after it is unfolded.
const layoutProbe = `<script>
const top_ = e => e.getBoundingClientRect().top, line = document.querySelector(".diff .added");
const seen = [[...document.querySelectorAll("h2")].sort((a, b) => top_(a) - top_(b)).map(h => h.firstChild.data.trim())];
seen.push("shown=" + line.checkVisibility());
document.querySelectorAll("details").forEach(d => d.open = true);
const page = document.documentElement;
seen.push("shown=" + line.checkVisibility(), "fits=" + (page.scrollWidth <= page.clientWidth), getComputedStyle(document.body).color);
document.body.textContent = seen.join(" ");
</script>`

func TestDiffsAreFoldedAndFitInLightAndDark(t *testing.T) {
	patch := "@@ -1 +1 @@\n-want(5)\n+" + strings.Repeat("wide", 500)
	changes := report.Changes{Files: []report.File{report.NewFile(loop.Change{Path: strings.Repeat("deep/", 60) + "a_test.go"}, patch, true)}}
	view := loop.View{Status: loop.Complete, Doubts: []string{"a test was weakened"}, Queue: &loop.QueueView{Total: 1}}
	page := report.HTML(view, nil, report.Work{Items: []report.Item{{ItemView: loop.ItemView{ID: "US-1"}, Changes: changes}}})
	page = strings.NewReplacer("Content-Security-Policy", "Disabled", "</body>", layoutProbe+"</body>").Replace(page)
	for scheme, color := range []string{"rgb(228, 232, 239)", "rgb(27, 32, 40)"} {
		_, text := parse(t, render(t, page, "--window-size=500,800", "--blink-settings=preferredColorScheme="+strconv.Itoa(scheme)))
		if want := "Doubts,Changed tests,Queue,Task shown=false shown=true fits=true " + color; !strings.Contains(text, want) {
			t.Errorf("want %q in %q", want, text[max(len(text)-200, 0):])
		}
	}
}

// render returns the DOM that Chromium builds, and fails the test if the page asks for anything more.
func render(t *testing.T, page string, flags ...string) string {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/" && r.URL.Path != "/favicon.ico" {
			t.Errorf("the page requested %s", r.URL)
		}
		_, _ = io.WriteString(w, page)
	}))
	defer server.Close()

	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--user-data-dir=" + t.TempDir(), "--dump-dom",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	browser := exec.CommandContext(ctx, chromium(t), slices.Concat(args, flags, []string{server.URL})...)
	browser.Env = append(os.Environ(), "HOME="+t.TempDir())
	browser.WaitDelay = 5 * time.Second
	dom, err := browser.Output()
	if err != nil {
		t.Fatalf("running Chromium: %v", err)
	}
	return string(dom)
}

func chromium(t *testing.T) string {
	t.Helper()
	for _, name := range []string{os.Getenv("CHROMIUM"), "chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Fatal("Chromium is not on the PATH. Install it, or set CHROMIUM to its path")
	return ""
}

func parse(t *testing.T, dom string) (elements []xml.StartElement, text string) {
	t.Helper()
	decoder := xml.NewDecoder(strings.NewReader(dom))
	decoder.Strict, decoder.AutoClose, decoder.Entity = false, xml.HTMLAutoClose, xml.HTMLEntity
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return elements, text
		} else if err != nil {
			t.Fatalf("reading the DOM: %v", err)
		}
		switch token := token.(type) {
		case xml.StartElement:
			elements = append(elements, token)
		case xml.CharData:
			text += string(token)
		}
	}
}
