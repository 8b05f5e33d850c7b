package state

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"ralph-loop/internal/loop"
)

func formatKey(n int) string { return `"format": ` + strconv.Itoa(n) }

// storedAs returns a project with a running loop, whose file and pin agree and have a format.
func storedAs(t *testing.T, n int) *Store {
	store := runningLoop(t)
	before := string(contentOf(t, store.Path()))
	after := edited(before, formatKey(format), formatKey(n))
	put(t, store.Path(), after)
	must(t, os.Chtimes(store.Path(), time.Time{}, time.Unix(1e9, 0)))
	put(t, store.pins.path(), edited(string(contentOf(t, store.pins.path())),
		`"format":`+strconv.Itoa(format), `"format":`+strconv.Itoa(n), Hash([]byte(before)), Hash([]byte(after))))
	return At(store.Root)
}

// formats returns those of the pin and of the file, or 0 for no pin.
func formats(t *testing.T, store *Store) [2]int {
	var found [2]int
	if pinned, _ := store.pinFile().read(); pinned != nil {
		found[0] = pinned.Format
	}
	if found[1] = 1; bytes.Contains(contentOf(t, store.Path()), []byte(formatKey(format))) {
		found[1] = format
	}
	return found
}

func TestAnEarlierFormatIsConvertedWhenItIsOpened(t *testing.T) {
	losePin := func(store *Store) { must(t, os.Remove(store.pinFile().path())) }
	for name, test := range map[string]struct {
		prepare func(*Store)
		status  loop.Status
		formats [2]int
	}{
		"as it was left": {func(*Store) {}, loop.Running, [2]int{format, format}},
		"with no pin":    {losePin, loop.Running, [2]int{0, format}},
		"cancelled by hand": {func(store *Store) {
			put(t, store.Path(), edited(string(contentOf(t, store.Path())), `"active": true`, `"active": false`))
		}, loop.Cancelled, [2]int{format, 1}},
		"killed between the pin and the file": {func(store *Store) {
			old := contentOf(t, store.Path())
			_, err := At(store.Root).Peek()
			must(t, err)
			put(t, store.Path(), string(old))
			must(t, os.Chtimes(store.Path(), time.Time{}, time.Unix(1e9, 0)))
		}, loop.Running, [2]int{format, 1}},
		"in a commit": {func(store *Store) {
			losePin(store)
			for _, args := range [][]string{{"init"}, {"add", "-f", ".loophaus/state.json"}, {"commit", "-m", "A loop"}} {
				identity := []string{"-C", store.Root, "-c", "user.name=test", "-c", "user.email=test@example.com"}
				must(t, exec.Command("git", append(identity, args...)...).Run())
			}
		}, loop.Running, [2]int{0, 1}},
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := exec.LookPath("git"); err != nil && name == "in a commit" {
				t.Skip("it needs git")
			}
			store := storedAs(t, 1)
			must(t, os.MkdirAll(filepath.Join(store.folder(), ownFolder), 0o755))
			test.prepare(store)
			before, err := os.Stat(store.Path())
			must(t, err)
			s, err := store.Peek()
			if got := formats(t, store); err != nil || s.Status != test.status || s.Pass != 4 || got != test.formats {
				t.Errorf("it is %s after %d passes, in the formats %v (%v)", s.Status, s.Pass, got, err)
			}
			if !s.Found.Written.Equal(before.ModTime()) {
				t.Errorf("the file's time is now %v", s.Found.Written)
			}
		})
	}
}

func TestALoopIsNotConvertedUnderTheProcessThatHasIt(t *testing.T) {
	for _, name := range []string{runnerLock, passLock} {
		store := storedAs(t, 1)
		release, err := At(store.Root).lock(name, 0)
		must(t, err)
		if s, err := store.Peek(); err != nil || s.Status != loop.Running {
			t.Errorf("under %s it reads as %s (%v)", name, s.Status, err)
		}
		if _, err := store.Update(countPass); !errors.Is(err, ErrBusy) {
			t.Errorf("under %s an update gave %v", name, err)
		}
		_, err = store.Halt(func(change *Change) error {
			change.Stop(loop.Paused, loop.Requested, "why not", time.Now())
			return nil
		})
		if got := formats(t, store); err != nil || got != [2]int{1, 1} {
			t.Errorf("under %s a pause left the formats %v (%v)", name, got, err)
		}
		release()
		s, err := store.Peek()
		if err != nil || s.Status != loop.Paused || s.Reason != "why not" || formats(t, store)[0] != format {
			t.Errorf("after %s it is %s, because %s, in the formats %v (%v)", name, s.Status, s.Reason, formats(t, store), err)
		}
	}
}

func TestALaterFormatIsRefusedAndLeftAlone(t *testing.T) {
	store := storedAs(t, format+1)
	before := contentOf(t, store.pinFile().path())
	if _, err := store.Update(countPass); err == nil || !bytes.Equal(before, contentOf(t, store.pinFile().path())) {
		t.Errorf("the update gave %v", err)
	}
}
