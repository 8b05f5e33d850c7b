package loop

import (
	"slices"
	"strconv"
	"testing"
)

// The rows are model-written and model-labelled, in the shapes of edits to public plans.
func TestWhatIsTheSameWork(t *testing.T) {
	for _, row := range []struct {
		same          bool
		before, after string
	}{
		{true, "Fit the lid", "Fit the lid (done, see the notes)"},
		{true, "Fit the lid", "~~Fit the lid~~ — used the brass hinge"},
		{true, "Fit the lid", "DONE 2 May: fitted the lid"},
		{true, "Add retries to the client", "Implemented retries with backoff in the HTTP client"},
		{true, "Lid query profiling and caching", "Lid query caching - now twice as fast"},
		{true, "Alert rules (lid open, water low)", "Alert rules (6 of them)"},
		{true, "安装盖子", "安装盖子（已完成）"},
		{false, "Fit the lid", "Fit the handle"},
		{false, "Fit the lid", "Write the notes"},
		{false, "Add unit tests for the parser", "Add unit tests for the lexer (done)"},
		{false, "Add the whistle", "Remove the whistle"},
		{false, "Migrate step 1", "Migrate step 2"},
		{false, "Fix the bug (login)", "Fix the bug (logout)"},
		{false, "Fit the lid and paint the handle", "Fit the lid"},
		{false, "Add it", "Add more"},
		{false, "✅", "✅ ✅ done"},
	} {
		if same := Match([]string{row.before}, []string{row.after})[0] == 0; same != row.same {
			t.Errorf("%q and %q: got %v", row.before, row.after, same)
		}
	}
}

func TestEachTitleMatchesOnceAndTheClosestWins(t *testing.T) {
	got := Match([]string{"Test", "Test the lid", "Test the lid"}, []string{"Test the lid (ok)", "Test (ok)"})
	if !slices.Equal(got, []int{1, 0, -1}) {
		t.Errorf("got %v", got)
	}
}

func TestALongListIsRecognisedWhereverItsLinesGo(t *testing.T) {
	const size, added = 10_000, 30
	before, after := make([]string, size), make([]string, added)
	for i := range before {
		before[i] = "Port module " + strconv.Itoa(i)
		after = append(after, before[i]+" (done)")
	}
	for i, j := range Match(before, after) {
		if j != i+added {
			t.Fatalf("%s is matched with line %d", before[i], j)
		}
	}
}
