package criteria

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"ralph-loop/internal/criteria/ghtest"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"gh": ghtest.Main}) }

func expectProbe(t *testing.T, name, facts string, exit int, want string) {
	t.Helper()
	t.Setenv("GH_STANDIN", files{"gh.txt": facts}.write(t)+"/gh.txt")
	var out strings.Builder
	if got := Probe(name, &out); got != exit || !strings.Contains(out.String(), want) {
		t.Errorf("%s with %q: exit %d, want %d and %q in:\n%s", name, facts, got, exit, want, &out)
	}
}

func TestProbe(t *testing.T) {
	for _, c := range []struct {
		name, facts string
		exit        int
		want        string
	}{
		{probeCI, "check a pass\ncheck b skipping", 0, "green"},
		{probeCI, "check a pass\ncheck b pending", 8, "- b"},
		{probeCI, "check a fail\ncheck b pending", 1, "- a https://"},
		{probeCI, "check a cancel", 1, "- a"},
		{probeCI, "check a skipping", 75, "no CI check"},
		{probeCI, "", 75, "no checks reported"},
		{probeComments, "", 0, "No blocking"},
		{probeComments, "thread resolved a.go:1 Fix\nthread open a.go:2 **Nit:** rename", 0, "No blocking"},
		{probeComments, "thread open a.go Old\nthread resolved a.go:2 Done\nthread open b.go:3 Leaks", 1, "2\n- a.go (thread PRRT_1) reviewer: Old\n- b.go:3 (thread PRRT_3) reviewer: Leaks"},
		{probeApproval, "decision APPROVED", 0, "approved"},
		{probeApproval, "review a CHANGES_REQUESTED\nreview a APPROVED\nreview a COMMENTED", 0, "approved"},
		{probeApproval, "review a APPROVED\nreview b CHANGES_REQUESTED Add a test", 1, "b: Add a test"},
		{probeApproval, "decision REVIEW_REQUIRED\nreview a APPROVED", 1, "waits"},
		{probeApproval, "", 1, "waits"},
		{"other", "", 127, "no probe"},
	} {
		expectProbe(t, c.name, c.facts, c.exit, c.want)
	}
	for _, name := range []string{probeCI, probeComments, probeApproval} {
		for fault, want := range map[string]string{"offline": "error connecting", "login": "gh auth login", "no-pr": "no pull requests"} {
			expectProbe(t, name, "error "+fault, 75, want)
		}
	}
}

func TestGreenOnAnOlderCommitIsNotGreen(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	git := func(args string) string {
		out, err := exec.Command("git", strings.Fields("-c user.name=t -c user.email=t@example.com "+args)...).Output()
		if err != nil {
			t.Fatal(args, err)
		}
		return string(out)
	}
	git("init")
	git("commit --allow-empty -m pushed")
	facts := "check a pass\nhead " + git("rev-parse HEAD")
	expectProbe(t, probeCI, facts, 0, "green")
	git("commit --allow-empty -m local")
	expectProbe(t, probeCI, facts, 1, "older commit")
}

func TestReviewUsesGh(t *testing.T) {
	set, notes := load(t, nil, "review")
	if ci := set.List[1]; !strings.HasSuffix(ci.Command, " probe review-ci") || ci.PendingExit != exitPending || notes != "" {
		t.Errorf("got %+v\n%s", ci, notes)
	}
}
