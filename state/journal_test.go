package state

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ralph-loop/internal/loop"
)

func journalOf(tb testing.TB, store *Store, text string, passes int) (all, recent []loop.Record) {
	s := loop.State{ID: "1", Pass: passes}
	put(tb, filepath.Join(store.folder(), journalName(s.ID)), text)
	all, err := store.Journal(s)
	if err != nil {
		tb.Fatal(err)
	}
	return all, store.Recent(s, 2)
}

func TestTheJournalAfterKills(t *testing.T) {
	line := func(pass int, summary string) string {
		return fmt.Sprintf(`{"pass":%d,"summary":%q}`+"\n", pass, summary)
	}
	for name, c := range map[string]struct{ text, want string }{
		"whole":           {line(1, "a") + line(2, "b") + line(3, "c"), "abc"},
		"empty":           {"", ""},
		"torn at the end": {line(1, "a") + line(2, "b") + strings.TrimSpace(line(3, "c")), "ab"},
		"torn earlier":    {line(1, "a") + `{"pass":2,"su` + "\n" + line(2, "b"), "ab"},
		"repeated":        {line(1, "a") + line(2, "lost") + line(2, "b") + line(3, "c"), "abc"},
		"never counted":   {line(3, "c") + line(4, "lost"), "c"},
		"zeros":           {line(1, "a") + strings.Repeat("\x00", 600_000) + "\n" + line(2, "b"), "ab"},
		"CRLF and blanks": {edited(line(1, "a")+"\n"+line(2, "b"), "\n", "\r\n"), "ab"},
	} {
		records, _ := journalOf(t, scratch(t), c.text, 3)
		got := ""
		for _, record := range records {
			got += record.Summary
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func FuzzJournal(f *testing.F) {
	f.Add(`{"pass":1}`+"\n"+`{"pass":3}`+"\n"+`{"pass":2,"checks":[{}]}`+"\n"+`{"pa`, 5)
	store := scratch(f)
	f.Fuzz(func(t *testing.T, text string, passes int) {
		all, recent := journalOf(t, store, text, passes)
		last := 0
		for _, record := range all {
			if record.Pass <= last || record.Pass > passes {
				t.Fatalf("pass %d follows %d, of %d", record.Pass, last, passes)
			}
			last = record.Pass
		}
		if !slices.EqualFunc(recent, all[max(len(all)-2, 0):], func(a, b loop.Record) bool { return a.Pass == b.Pass }) {
			t.Fatalf("%v are not the last of %v", recent, all)
		}
	})
}

// Each x is stretched, so that lines begin and end on either side of a read.
func FuzzLastLine(f *testing.F) {
	for _, stretch := range []uint32{0, 4094, 4095, 4096, 36_863, 300_000, 600_000} {
		f.Add("\nax\n\nb\nxx\nx\n", stretch)
		f.Add("x\na\nx", stretch)
	}
	f.Fuzz(func(t *testing.T, text string, stretch uint32) {
		text = strings.Replace(text, "x", strings.Repeat("x", int(stretch%700_000)), 5)
		var got []string
		err := lastLine(strings.NewReader(text), int64(len(text)), func(line []byte) bool {
			got = append(got, string(line))
			return false
		})
		slices.Reverse(got)
		if want := strings.Split(text, "\n"); err != nil || !slices.Equal(got, want[:len(want)-1]) {
			t.Fatalf("got %.20q, %v", got, err)
		}
	})
}
