//go:build bench

package bench

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"ralph-loop/internal/fork"
)

// BenchmarkFork compares making a fork, and using it again, with `cp -a` of the project.
func BenchmarkFork(b *testing.B) {
	for _, files := range []int{30_000, 300_000} {
		b.Run(fmt.Sprint(files), func(b *testing.B) {
			l := lab{b, b.TempDir(), b.TempDir()}
			l.write(filepath.Join(l.home, ".gitconfig"), "[user]\nname = test\nemail = test@example.com\n")
			root := l.installedProject(files)
			times := map[string][]time.Duration{}
			timed := func(name string, do func() error) {
				// Otherwise each step would pay for writing out the one before it.
				syscall.Sync()
				began := time.Now()
				if err := do(); err != nil {
					b.Fatal(err)
				}
				times[name] = append(times[name], time.Since(began))
			}
			for range 3 {
				folder := b.TempDir()
				timed("cp", func() error { l.do(folder, "cp", "-a", root, "cp"); return nil })
				spares := filepath.Join(folder, "spares")
				var last *fork.Fork
				worktree := func() (err error) {
					if last != nil {
						last.Spare(spares)
						err = last.Remove()
					}
					next, atErr := fork.At(root, filepath.Join(folder, "worktree"))
					if err := cmp.Or(err, atErr); err != nil {
						return err
					}
					last = next
					return cmp.Or(next.Add("--detach"), next.Fill(b.Context(), false, spares), next.Seal())
				}
				forChecks := func() error {
					c, err := fork.Open(b.Context(), root, filepath.Join(folder, "checks"))
					if err != nil {
						return err
					}
					defer c.Close()
					return c.Lay(b.Context(), nil)
				}
				timed("a worktree, made", worktree)
				timed("a worktree, used again", worktree)
				timed("the copy for checks, made", forChecks)
				timed("the copy for checks, used again", forChecks)
				// A write into a file shows nowhere else, so no true comparison does without a look at both of each pair.
				timed("find", func() error {
					l.do(folder, "find", filepath.Join(root, "node_modules"), "worktree/node_modules", "-cnewer", "checks")
					return nil
				})
				timed("git", func() error {
					l.do(root, "sh", "-c", `git worktree add -q --detach "$0" && git worktree remove "$0"`, folder+"/bare")
					return nil
				})
				for _, made := range []string{last.Dir, filepath.Join(folder, "checks/tree", filepath.Base(root))} {
					l.run(&subject{dir: made, argv: []string{"sh", "-c", "find node_modules -type f | wc -l"},
						want: fmt.Sprint(files)})
				}
				l.do(root, "sh", "-c", `rm -rf "$0"/* && git worktree prune`, folder)
			}
			median := func(name string) float64 { return ms(slices.Sorted(slices.Values(times[name]))[1]) }
			l.row(fmt.Sprint("cp -a of ", files, " installed files"), median("cp"), 0, "ms")
			l.row("find, over the packages and their copy", median("find")/median("cp"), 0, "x")
			l.row("git worktree add and remove", median("git")/median("cp"), 0, "x")
			floors := map[string]float64{"a worktree": median("find") + median("git"), "the copy for checks": median("find")}
			for _, kind := range []string{"a worktree", "the copy for checks"} {
				l.row(kind+", made", median(kind+", made")/median("cp"), 1.2, "x")
				l.row(kind+", used again", median(kind+", used again")/median("cp"), 0, "x")
				l.row(kind+", used again, against its floor", median(kind+", used again")/floors[kind], 1.2, "x")
			}
		})
	}
}

// installedProject has 200 files of its own, and packages of 24 files in three folders each.
func (l lab) installedProject(files int) string {
	root := l.repository(200)
	l.write(filepath.Join(root, ".git/info/exclude"), "node_modules\n")
	for i := range files {
		name := fmt.Sprintf("node_modules/p%d/%s/%d.js", i/24, []string{".", "lib", "dist"}[i%3], i)
		l.write(filepath.Join(root, name), fmt.Sprintf("%*d\n", 200+i%8*1000, i))
	}
	return root
}
