//go:build realhost

package realhost

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"ralph-loop/internal/criteria/ghtest"
)

// TestGh holds the real gh to the cases that the stand-in passes.
func TestGh(t *testing.T) {
	gh, err := exec.LookPath("gh")
	if err != nil {
		t.Fatal("gh is not installed; get it from your system's packages")
	}
	for probe, cases := range ghtest.Cases() {
		for _, c := range cases {
			t.Run(probe+"/"+c.Name, func(t *testing.T) {
				t.Parallel()
				r := &rig{t: t, home: t.TempDir(), project: t.TempDir()}
				r.env = []string{"HOME=" + r.home, "PATH=" + filepath.Dir(gh) + ":/usr/bin:/bin"}
				r.run("sh", "-c", ghtest.Clone+c.Shell)
				r.mockGitHub(ghtest.Parse(c.Lines(), r.project))
				p := r.start(r.command(binary(), "probe", probe))
				if got := p.wait(); got != c.Exit || !strings.Contains(p.output(), c.Want) {
					t.Errorf("exit %d, want %d and %q in:\n%s", got, c.Exit, c.Want, p.output())
				}
			})
		}
	}
}

// mockGitHub serves the facts on loopback. gh has no setting for a port, so it is given the server as its proxy.
func (r *rig) mockGitHub(facts ghtest.Facts) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if facts.Fault() == "offline" {
			panic(http.ErrAbortHandler)
		}
		body, _ := io.ReadAll(request.Body)
		asked := gjson.ParseBytes(body)
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Date", ghtest.Date)
		_, _ = io.WriteString(w, encode(facts.Answer(asked.Get("query").Str, asked.Get("variables.endCursor").Str)))
	}))
	r.t.Cleanup(server.Close)
	r.env = append(r.env, "HTTP_PROXY="+server.URL, "GH_NO_UPDATE_NOTIFIER=1", "DO_NOT_TRACK=1")
	if facts.Fault() != "login" {
		r.env = append(r.env, "GH_HOST="+ghtest.Host, "GH_TOKEN="+scriptedKey)
	}
}
