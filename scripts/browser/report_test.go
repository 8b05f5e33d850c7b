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
	view := report.View{
		Status: loop.HumanEscalation, Iteration: 1, Reason: "reason " + hostile, Prompt: "task " + hostile, Promise: hostile, NextStep: hostile,
		Branch: hostile, Questions: list, Checks: checks, Denied: list, Approvals: list, Warnings: list, Score: &report.ScoreView{Current: "1", Target: hostile},
		Criteria: []loop.CriterionState{{Name: hostile, Blocker: "blocker " + hostile}},
		Queue:    &report.QueueView{Total: 1, Items: []report.ItemView{{ID: hostile, Title: "title " + hostile, Cause: hostile}}},
	}
	changes := report.Changes{Commits: []report.Commit{{ID: "abc1234", Subject: "subject " + hostile}}, Files: []report.File{
		report.NewFile(loop.Change{Path: "file " + hostile}, "@@ -0,0 +1 @@\n+line "+hostile, true),
	}}
	work := report.Work{Items: []report.Item{{ItemView: view.Queue.Items[0], Changes: changes, Tried: changes, Branch: hostile, Doubts: list}}, Rest: changes}
	page := report.HTML(view, []loop.Record{{
		Pass: 1, Item: hostile, Summary: "summary " + hostile, Hypothesis: "`" + hostile + "`", Checks: checks, Score: "1",
		Files: []loop.Change{{Path: "path " + hostile}}, Decision: loop.HumanEscalation,
	}}, work, time.Now())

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
	for _, field := range []string{"reason", "task", "output", "blocker", "title", "summary", "path", "subject", "file", "+line"} {
		if !strings.Contains(text, field+" "+hostile) {
			t.Errorf("the %s is not shown as it was written", field)
		}
	}
	if !slices.ContainsFunc(elements, func(e xml.StartElement) bool { return e.Name.Local == "polyline" }) {
		t.Error("the score is not plotted")
	}
}

// render returns the DOM that Chromium builds, and fails the test if the page asks for anything more.
func render(t *testing.T, page string) string {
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
	browser := exec.CommandContext(ctx, chromium(t), append(args, server.URL)...)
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
