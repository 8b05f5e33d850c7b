//go:build bench

package bench

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

// runProject is a git repository with a home of its own and a list of twelve items.
type runProject struct{ binary, home, root string }

func newRunProject(b *testing.B) runProject {
	b.Helper()
	p := runProject{filepath.Join(b.TempDir(), "ralph-loop"), b.TempDir(), b.TempDir()}
	if output, err := exec.Command("go", "build", "-o", p.binary, "ralph-loop/cmd/ralph-loop").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, output)
	}
	var list strings.Builder
	for item := range 12 {
		fmt.Fprintf(&list, "- [ ] Item %d\n", item+1)
	}
	if err := os.WriteFile(filepath.Join(p.root, "list.md"), []byte(list.String()), 0o644); err != nil {
		b.Fatal(err)
	}
	p.time(b, "sh", "-c", "git init -q && git add . && git -c user.name=test -c user.email=test@example.com commit -qm start")
	return p
}

func (p runProject) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Env = p.root, []string{"HOME=" + p.home, "PATH=" + os.Getenv("PATH")}
	return cmd
}

func (p runProject) time(b *testing.B, name string, args ...string) time.Duration {
	b.Helper()
	began := time.Now()
	if output, err := p.command(name, args...).CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, output)
	}
	return time.Since(began)
}

// BenchmarkRunParallel finishes twelve items of two seconds each, one at a time and four at a time.
func BenchmarkRunParallel(b *testing.B) {
	const target = 3
	run := []string{"run", "--queue", "list.md", "--verify", "true", "--agent-cmd", `sleep 2; echo work > "item$RALPH_ITEM"; echo "<done>$RALPH_ITEM</done>"`}
	for b.Loop() {
		one, four := newRunProject(b), newRunProject(b)
		serial, parallel := one.time(b, one.binary, run...), four.time(b, four.binary, append(run, "--parallel", "4")...)
		b.ReportMetric(serial.Seconds(), "serial-s")
		b.ReportMetric(parallel.Seconds(), "parallel-s")
		b.ReportMetric(serial.Seconds()/parallel.Seconds(), "times-faster")
		if serial < target*parallel {
			b.Errorf("--parallel 4 took %v against %v, which is less than %d times faster", parallel, serial, target)
		}
	}
}

// BenchmarkRunThousandPasses compares passes 101 to 300 with the last 200, for an agent that takes no time.
func BenchmarkRunThousandPasses(b *testing.B) {
	const allowedGrowth = 1.3
	for name, flags := range map[string][]string{"plain": nil, "checked": {"--verify", "true"}} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				millis, megabytes := thousandPasses(b, flags)
				// A machine's speed drifts within a run, while a pass that is slow of itself is so each time.
				for range 2 {
					again, _ := thousandPasses(b, flags)
					for i := range millis {
						millis[i] = min(millis[i], again[i])
					}
				}
				for unit, samples := range map[string][]float64{"ms/pass": millis, "MB": megabytes} {
					fifth := len(samples) / 5
					early, late := lowOf(samples[fifth/2:][:fifth]), lowOf(samples[len(samples)-fifth:])
					b.ReportMetric(early, "early-"+unit)
					b.ReportMetric(late, "late-"+unit)
					if late > early*allowedGrowth {
						b.Errorf("%s grew from %.1f to %.1f", unit, early, late)
					}
				}
			}
		})
	}
}

// thousandPasses returns the time of each pass, and the runner's resident memory at every twentieth.
func thousandPasses(b *testing.B, flags []string) (millis, megabytes []float64) {
	b.Helper()
	p := newRunProject(b)
	cmd := p.command(p.binary, append([]string{"run", "Count", "--json", "--max-iterations", "1000", "--agent-cmd", `echo $$ > count; echo "Counted to $$."`}, flags...)...)
	events, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		b.Fatal(err)
	}
	var began time.Time
	for lines := bufio.NewScanner(events); lines.Scan(); {
		switch event := gjson.Parse(lines.Text()); event.Get("event").Str {
		case "start":
			began = event.Get("time").Time()
		case "pass":
			ended := event.Get("time").Time()
			if millis, began = append(millis, ended.Sub(began).Seconds()*1000), ended; len(millis)%20 == 1 {
				rss, _ := exec.Command("ps", "-o", "rss=", "-p", strconv.Itoa(cmd.Process.Pid)).Output()
				kilobytes, _ := strconv.ParseFloat(strings.TrimSpace(string(rss)), 64)
				megabytes = append(megabytes, kilobytes/1024)
			}
		}
	}
	if err := cmd.Wait(); len(millis) != 1000 || megabytes[0] == 0 {
		b.Fatalf("the run ended after %d passes (%v), with the memory samples %v", len(millis), err, megabytes)
	}
	return millis, megabytes
}

// lowOf is the tenth percentile, since other work on the machine only ever adds.
func lowOf(samples []float64) float64 {
	return slices.Sorted(slices.Values(samples))[len(samples)/10]
}
