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

func expectProbe(t *testing.T, probe string, c ghtest.Case, folder string) {
	t.Helper()
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("sh is not installed")
	}
	t.Setenv("GH_STANDIN", files{"gh.txt": c.Lines()}.write(t)+"/gh.txt")
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Chdir(t.TempDir())
	if out, err := exec.Command("sh", "-c", ghtest.Clone+c.Shell).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	t.Chdir(folder)
	var out strings.Builder
	if got := Probe(probe, &out); got != c.Exit || !strings.Contains(out.String(), c.Want) {
		t.Errorf("exit %d, want %d and %q in:\n%s", got, c.Exit, c.Want, &out)
	}
}

func TestProbe(t *testing.T) {
	for probe, cases := range ghtest.Cases() {
		for _, c := range cases {
			t.Run(probe+"/"+c.Name, func(t *testing.T) { expectProbe(t, probe, c, ".") })
		}
	}
	expectProbe(t, "other", ghtest.Case{Exit: exitUnknown, Want: "no probe"}, ".")
}

func TestChangesAboveTheProjectAreNotGreen(t *testing.T) {
	c := ghtest.Case{Facts: "check a pass", Exit: exitUnmet, Want: "changes: a.txt."}
	c.Shell = "mkdir app; touch app/progress.txt; echo two >a.txt"
	expectProbe(t, probeCI, c, "app")
}

func TestNoGreenWhenGitFails(t *testing.T) {
	c := ghtest.Case{Facts: "check a pass", Exit: exitUnavailable, Want: "git status"}
	c.Shell = "echo broken >.git/index"
	expectProbe(t, probeCI, c, ".")
}

func TestReviewUsesGh(t *testing.T) {
	set, notes := load(t, nil, "review")
	ci := set.List[1]
	if !strings.HasSuffix(ci.Command, " probe review-ci") || ci.PendingExit != exitPending || notes != "" {
		t.Errorf("got %+v\n%s", ci, notes)
	}
}
