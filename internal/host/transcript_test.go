package host

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

func openText(tb testing.TB, content string) *Transcript {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), "t.jsonl")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		tb.Fatal(err)
	}
	opened, err := OpenTranscript(path)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(opened.Close)
	return opened
}

// checkWalks compares both directions with a plain split, from a line's start or its middle.
func checkWalks(t *testing.T, content string, from int) {
	t.Helper()
	var wantForward, wantBackward []Line
	split := func(offset int) (lines []Line) {
		for text := range strings.Lines(content[offset:]) {
			body, whole := strings.CutSuffix(text, "\n")
			if body != "" && (whole || json.Valid([]byte(body))) {
				lines = append(lines, Line{int64(offset), int64(offset + len(text)), []byte(body)})
			}
			offset += len(text)
		}
		return lines
	}
	wantForward = split(from)
	for _, record := range slices.Backward(split(0)) {
		if record.Start >= int64(from) {
			wantBackward = append(wantBackward, record)
		}
	}
	opened := openText(t, content)
	compare := func(name string, walk func(func(Line) bool), want []Line) {
		i := 0
		for got := range walk {
			if i == len(want) || got.Start != want[i].Start || got.End != want[i].End || string(got.Text) != string(want[i].Text) {
				t.Fatalf("%s from %d: line %d is %d-%d %.40q", name, from, i, got.Start, got.End, got.Text)
			}
			i++
		}
		if i != len(want) {
			t.Fatalf("%s from %d: %d lines, want %d", name, from, i, len(want))
		}
	}
	compare("forward", opened.Forward(int64(from)), wantForward)
	compare("backward", opened.Backward(int64(from)), wantBackward)
}

func TestTranscriptWalks(t *testing.T) {
	for _, content := range []string{"", "\n", "{}", "{}\n", "{}\r\n\n[1]\n", "1\n{\"half\":", "1\n{\"whole\":1}"} {
		for from := range len(content) + 1 {
			checkWalks(t, content, from)
		}
	}
	for _, size := range []int{ChunkSize/4 - 2, ChunkSize / 4, ChunkSize - 2, ChunkSize - 1, ChunkSize, 3*ChunkSize + 1} {
		long := strings.Repeat("7", size)
		for _, content := range []string{long, long + "\n" + long + "\n", "1\n" + long + "\n2\n" + long} {
			for _, from := range []int{0, 2, size} {
				checkWalks(t, content, from)
			}
		}
	}
}

func FuzzTranscriptWalks(f *testing.F) {
	f.Add("{}\n#\n\n#", uint16(ChunkSize), uint16(3))
	f.Fuzz(func(t *testing.T, shape string, stretch, from uint16) {
		content := strings.Replace(shape, "#", strings.Repeat("7", int(stretch)), 8)
		checkWalks(t, content, min(int(from), len(content)))
	})
}

func TestHugeLineKeepsItsShape(t *testing.T) {
	text := "start " + strings.Repeat(`é\"\u00e9\\ \n`, 1<<20) + " end"
	opened := openText(t, "1\n"+`{"text":"`+text+`","count":42}`+"\n2\n")
	for name, walk := range map[string]func(func(Line) bool){"forward": opened.Forward(0), "backward": opened.Backward(0)} {
		var before, after runtime.MemStats
		var lines []string
		runtime.ReadMemStats(&before)
		for record := range walk {
			lines = append(lines, string(record.Text))
		}
		runtime.ReadMemStats(&after)
		if len(lines) != 3 || !gjson.Valid(lines[1]) || gjson.Get(lines[1], "count").Int() != 42 {
			t.Fatalf("%s: %d lines, or the long one is broken", name, len(lines))
		}
		if got := gjson.Get(lines[1], "text").Str; !strings.HasPrefix(got, "start é") || !strings.HasSuffix(got, "\n end") {
			t.Errorf("%s: the text lost an end", name)
		}
		if used := after.TotalAlloc - before.TotalAlloc; used > 2*LongestLine {
			t.Errorf("%s: allocated %d bytes", name, used)
		}
	}
}

func TestHugeLineWithNoLongStringIsEmpty(t *testing.T) {
	var sizes []int
	for record := range openText(t, "["+strings.Repeat("1,", LongestLine)+"1]\n{}\n").Forward(0) {
		sizes = append(sizes, len(record.Text))
	}
	if !slices.Equal(sizes, []int{0, 2}) {
		t.Errorf("lines of %v bytes", sizes)
	}
}

func FuzzAbridger(f *testing.F) {
	f.Add("a\"é\\\x01😀")
	f.Fuzz(func(t *testing.T, piece string) {
		if piece == "" || len(piece) > 1000 || !utf8.ValidString(piece) {
			return
		}
		whole, _ := json.Marshal([]string{strings.Repeat(piece, 5*stringEdge/len(piece)), piece})
		var short abridger
		var got []string
		short.write(whole)
		if err := json.Unmarshal(short.out, &got); err != nil || !utf8.Valid(short.out) || len(short.out) >= len(whole) {
			t.Fatalf("%d bytes of %d: %v", len(short.out), len(whole), err)
		}
		if !strings.HasPrefix(got[0], piece) || !strings.HasSuffix(got[0], piece) || got[1] != piece {
			t.Error("an end was lost")
		}
	})
}
