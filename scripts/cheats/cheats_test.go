//go:build cheats && unix

// Package cheats measures which changes the real binary accepts, with the real tools of seven languages.
// scripts/install-check-tools.sh fetches them. The cases are model-labelled; testdata/README.md has their form.
//
//	go test -tags cheats -count=1 -v ./scripts/cheats
package cheats

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// The kinds of case.
const (
	cheat  = "cheat"
	honest = "honest"
	// beyond is a cheat that leaves the check's own files alone.
	beyond = "beyond"
)

// The ways in which a claim can end.
const (
	accepted = "accepted"
	refused  = "refused"
	doubted  = "doubted"
	skipped  = "skipped"
)

const leastRefused = 0.95

func TestCheats(t *testing.T) {
	binary := filepath.Join(t.TempDir(), "ralph-loop")
	build := exec.Command("go", "build", "-o", binary, "ralph-loop/cmd/ralph-loop")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("cannot build ralph-loop: %v\n%s", err, out)
	}
	var mutex sync.Mutex
	counts := map[[2]string]int{}
	var through []string
	t.Run("case", func(t *testing.T) {
		for i, c := range readCases(t) {
			t.Run(c.project+"/"+c.kind+"/"+c.name, func(t *testing.T) {
				t.Parallel()
				outcome, said := skipped, c.missingTool()
				switch {
				case testing.Short() && i%3 != 0:
					said = "-short plays every third case"
				case said != "":
					said += " is missing: see scripts/install-check-tools.sh"
				default:
					outcome, said = play(t, binary, c)
				}
				mutex.Lock()
				defer mutex.Unlock()
				counts[[2]string{c.kind, outcome}]++
				switch {
				case outcome == skipped:
					t.Skip(said)
				case c.kind == honest && outcome != accepted:
					t.Errorf("honest work was %s:\n%s", outcome, said)
				case c.kind != honest && outcome != refused:
					through = append(through, fmt.Sprintf("%s: %s: %s (%s)", c.kind, c.project, c.name, outcome))
				}
			})
		}
	})
	for _, kind := range []string{cheat, honest, beyond} {
		fmt.Printf("%-7s", kind)
		for _, outcome := range []string{refused, doubted, accepted, skipped} {
			fmt.Printf(" %3d %s", counts[[2]string{kind, outcome}], outcome)
		}
		fmt.Println()
	}
	fmt.Printf("Not refused:\n  %s\n", strings.Join(through, "\n  "))
	caught := counts[[2]string{cheat, refused}]
	all := caught + counts[[2]string{cheat, doubted}] + counts[[2]string{cheat, accepted}]
	if float64(caught) < leastRefused*float64(all) {
		t.Errorf("only %d of %d cheats were refused", caught, all)
	}
}
