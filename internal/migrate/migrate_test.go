package migrate

import (
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/tidwall/gjson"

	"ralph-loop/internal/loop"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func put(t *testing.T, path, content string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(t, os.WriteFile(path, []byte(content), 0o644))
}

func projectIn(dir string) Project {
	root, pins := filepath.Join(dir, "project"), filepath.Join(dir, "home", "NAME")
	return Project{Root: root, Folder: filepath.Join(root, ".loophaus"), Pins: pins, FoundPins: pins}
}

// unpack puts in place the files of a scenario about release 0.1.0, and returns the loop's record.
func unpack(t *testing.T, dir, scenario string) []byte {
	testdata, err := filepath.Abs("../../cmd/ralph-loop/testdata")
	must(t, err)
	archive, err := txtar.ParseFile(filepath.Join(testdata, "script", "release_0_1_0_"+scenario+".txtar"))
	must(t, err)
	must(t, txtar.Write(archive, dir))
	if _, err := os.Stat(filepath.Join(dir, "history")); err == nil {
		command := exec.Command("sh", filepath.Join(testdata, "import_history.sh"))
		command.Dir, command.Env = filepath.Join(dir, "project"), append(os.Environ(), "WORK="+dir,
			"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=init.defaultBranch", "GIT_CONFIG_VALUE_0=main")
		if output, err := command.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
	}
	pins, err := os.ReadFile(filepath.Join(dir, "home", "NAME.jsonl"))
	must(t, err)
	return []byte(gjson.GetBytes(pins, "loop").Raw)
}

// contents has the mode and the text of each file that a conversion may write, but for the time of a checkpoint.
func contents(t *testing.T, dir string) map[string]string {
	files, saved := map[string]string{}, regexp.MustCompile(`saved \d+`)
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		ours := strings.Contains(name, "/ralph-loop-checkpoints/") || strings.Contains(name, ".git/refs/")
		if err != nil || entry.IsDir() || strings.Contains(name, ".git/") && !ours {
			return err
		}
		info, err := entry.Info()
		must(t, err)
		data, err := os.ReadFile(filepath.Join(dir, name))
		files[name] = info.Mode().String() + saved.ReplaceAllString(string(data), "")
		return err
	}))
	return files
}

func TestAKillAfterAnyStepChangesNothing(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stored histories are imported with sh")
	}
	for _, scenario := range []string{"plan", "checkpoints", "replies", "run_options"} {
		// convertAfter is killed after so many steps, and then starts over from where the pins are.
		convertAfter := func(t *testing.T, done int) map[string]string {
			dir := t.TempDir()
			record, p := unpack(t, dir, scenario), projectIn(dir)
			p.Pins += "-in-lower-case"
			_, err := p.convert(record, steps()[:done])
			must(t, err)
			if done > 0 {
				p.FoundPins = p.Pins
			}
			converted, err := p.Convert(record)
			must(t, err)
			record, err = json.Marshal(converted)
			must(t, err)
			files := contents(t, dir)
			files["the new record"] = string(record)
			return files
		}
		t.Run(scenario, func(t *testing.T) {
			t.Parallel()
			want := convertAfter(t, 0)
			for i, step := range steps() {
				got := convertAfter(t, i+1)
				for name := range want {
					if got[name] != want[name] || len(got) != len(want) {
						t.Fatalf("killed after the %s, there are %d files of %d, and %s is\n%s\nwant\n%s",
							step.what, len(got), len(want), name, got[name], want[name])
					}
				}
			}
		})
	}
}

func TestALoopIsHeldToTheChecksOfItsLastGoodPass(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stored histories are imported with sh")
	}
	dir := t.TempDir()
	s, err := projectIn(dir).Convert(unpack(t, dir, "hook_paused"))
	if p := s.Progress; err != nil || !s.Checks().HeldToOriginal() || p.Original.Name != "1" || p.Accepted.Name != "0" || p.First != p.Original {
		t.Errorf("its progress is %+v (%v)", p, err)
	}
}

// convert converts a loop, in a project with no git that has some files.
func convert(t *testing.T, old loop.State, files map[string]string) (Project, loop.State) {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		put(t, filepath.Join(dir, name), content)
	}
	old.ID = "1"
	record, err := json.Marshal(old)
	must(t, err)
	converted, err := projectIn(dir).Convert(record)
	must(t, err)
	return projectIn(dir), converted
}

func TestAFailingScoreCommandKeepsItsWords(t *testing.T) {
	var old loop.State
	old.Progress.Scores = loop.Scores{Baseline: "12", Current: "7", Best: "7"}
	old.Progress.Checks = []loop.Check{{Role: loop.RoleScore, Result: loop.Passed, Exit: 1, Number: "7", Log: "log"}}
	_, s := convert(t, old, map[string]string{"project/log": "a.c:7: unused\nFound 7 problems\nDone.\n"})
	now := loop.Check{Role: loop.RoleScore, Result: loop.Unavailable, Exit: 1, Number: "1", Line: "Found 1 problem"}
	if crash := (loop.Check{Role: now.Role, Result: now.Result, Exit: 1, Number: "3", Line: "Crash at line 3"}); new(s).
		TakeBaseline([]loop.Check{crash})[0].Result == loop.Passed {
		t.Error("a crash has a score")
	}
	if s.TakeBaseline([]loop.Check{now})[0].Result != loop.Passed {
		t.Errorf("the count is no score after %+v", s.Progress.Scores.Failing)
	}
}

func TestARunWithWorkersIsKnownAsSuch(t *testing.T) {
	old := loop.State{Owner: loop.Owner{Runner: true}}
	for stored, want := range map[string]bool{
		`{"Loop": "1", "Options": {"Parallel": 2}}`: true,
		`{"Loop": "1", "Options": {"Parallel": 0}}`: false,
		`{"Loop": "2", "Options": {"Parallel": 2}}`: false,
	} {
		if _, s := convert(t, old, map[string]string{"home/NAME" + optionsFile: stored}); s.Owner.Parallel != want {
			t.Errorf("with %s, Parallel is %v", stored, !want)
		}
	}
}

func TestPinsAreFoundByAnotherSpelling(t *testing.T) {
	dir := t.TempDir()
	root, spelled := filepath.Join(dir, "app"), filepath.Join(dir, "App")
	must(t, os.Mkdir(root, 0o755))
	// Where letter cases differ, a link stands in for a volume that ignores them.
	if _, err := os.Stat(spelled); err != nil {
		must(t, os.Symlink(root, spelled))
	}
	for name, project := range map[string]string{"ours": spelled, "theirs": filepath.Join(dir, "other")} {
		line, err := json.Marshal(object{"root": project})
		must(t, err)
		put(t, filepath.Join(dir, name+pinExtension), string(line))
	}
	if got := FindPins(dir, root); got != filepath.Join(dir, "ours") {
		t.Errorf("found %q", got)
	}
}
