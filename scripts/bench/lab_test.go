//go:build bench

package bench

import (
	"bytes"
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

var (
	against = flag.String("against", "", "another Stop hook's command line, to time in the same run")
	rounds  = flag.Int("rounds", 1000, "how often each of the fastest programs is run")
)

// lab has the binary and the floors, built alike, and a home of its own.
type lab struct {
	*testing.B
	bin, home string
}

func newLab(b *testing.B) lab {
	l := lab{b, b.TempDir(), b.TempDir()}
	built := b.TempDir()
	build := exec.Command("../build.sh", "-o", built, "ralph-loop/cmd/ralph-loop", "./empty", "./write", "./peak")
	if output, err := build.CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, output)
	}
	// Each is written in one piece, as `ralph-loop install` does it. The kernel caches what the linker wrote in
	// smaller pieces, whose number differs from build to build and moves a start by a tenth.
	programs, _ := os.ReadDir(built)
	for _, program := range programs {
		content, err := os.ReadFile(filepath.Join(built, program.Name()))
		if err = cmp.Or(err, os.WriteFile(filepath.Join(l.bin, program.Name()), content, 0o755)); err != nil {
			b.Fatal(err)
		}
	}
	l.write(filepath.Join(l.home, ".gitconfig"), "[user]\nname = test\nemail = test@example.com\n[gc]\nauto = 0\n")
	return l
}

func (l lab) write(path, text string) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		l.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		l.Fatal(err)
	}
}

// subject is a program to time. Every run must print want, or it is not doing what is being measured.
type subject struct {
	name, dir, input, want string
	argv                   []string
	// before runs untimed, ahead of each run.
	before func()
	times  []time.Duration
}

func (s *subject) median() time.Duration {
	slices.Sort(s.times)
	return s.times[len(s.times)/2]
}

// run times one whole process, from its start until it has been waited for.
func (l lab) run(s *subject) (time.Duration, string) {
	if s.before != nil {
		s.before()
	}
	program := filepath.Join(l.bin, s.argv[0])
	if _, err := os.Stat(program); err != nil {
		program = s.argv[0]
	}
	var output, complaints bytes.Buffer
	cmd := exec.Command(program, s.argv[1:]...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = s.dir, strings.NewReader(s.input), &output, &complaints
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + l.home, "CLAUDE_PROJECT_DIR=" + s.dir}
	began := time.Now()
	err := cmd.Run()
	took := time.Since(began)
	if err != nil || !strings.Contains(output.String(), s.want) {
		l.Fatalf("%v: %v, want %q in: %s%s", s.argv, err, s.want, &output, &complaints)
	}
	return took, output.String()
}

func (l lab) do(dir string, argv ...string) { l.run(&subject{dir: dir, argv: argv}) }

// race runs the subjects in turn, so that a busy spell on the machine slows all of them alike.
func (l lab) race(rounds int, subjects ...*subject) {
	const warmUps = 3
	for round := range rounds + warmUps {
		for i := range subjects {
			s := subjects[(i+round)%len(subjects)]
			if took, _ := l.run(s); round >= warmUps {
				s.times = append(s.times, took)
			}
		}
	}
}

// row prints one result, and fails if it is past its limit. A limit of 0 is none.
func (l lab) row(name string, value, limit float64, unit string) {
	verdict := ""
	if limit > 0 {
		verdict = fmt.Sprintf("at most %.2f", limit)
	}
	fmt.Printf("  %-58s %9.2f %-3s %s\n", name, value, unit, verdict)
	if limit > 0 && value > limit {
		l.Errorf("%s: %.2f %s is over %.2f", name, value, unit, limit)
	}
}

func ms(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

// repository makes a project with committed files.
func (l lab) repository(files int) string {
	dir := l.TempDir()
	for i := range files {
		l.write(filepath.Join(dir, fmt.Sprint("d", i/100), fmt.Sprint(i, ".txt")), fmt.Sprintln("file", i))
	}
	l.do(dir, "sh", "-c", "git init -q && git add -A && git commit -q --allow-empty -m start")
	return dir
}

// stop is the installed hook being given Claude Code's Stop event in dir.
func stop(name, dir, transcript, want string) *subject {
	payload, _ := json.Marshal(map[string]any{
		"session_id": "s", "prompt_id": "p", "transcript_path": transcript, "cwd": dir, "hook_event_name": "Stop", "permission_mode": "default",
		"stop_hook_active": true, "last_assistant_message": "I fixed the parser. Two tests still fail.", "background_tasks": []string{},
	})
	return &subject{name: name, dir: dir, input: string(payload), want: want, argv: []string{"ralph-loop", "hook", "--host", "claude", "--via", "user"}}
}
