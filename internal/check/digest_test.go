package check

import (
	"io"
	"math/big"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func digestOf(output string) (string, uint64) {
	d := newDigest("/tmp/project", io.Discard)
	for chunk := range slices.Chunk([]byte(output), 4093) {
		_, _ = d.Write(chunk)
	}
	return d.finish()
}

func TestExcerpt(t *testing.T) {
	noise := strings.Repeat("--- PASS: TestError: fine\n", 1000)
	flood := strings.Repeat("y\n", 2*skimAfterLines)
	for name, c := range map[string]struct {
		output string
		want   []string
	}{
		"short": {"\x1b[31mred\x1b[0m\r\n10%\r100%\n", []string{"red\n100%"}},
		"first and last": {noise + "a_test.go:3: got 1\n--- FAIL: TestA\n  why\n" + noise + "the end\n",
			[]string{"got 1\n--- FAIL: TestA\n  why\n" + gap + "the end"}},
		"many failures":   {"FAIL first\n" + strings.Repeat("FAIL more\n", 9000) + "9001 failed", []string{"FAIL first", "9001 failed"}},
		"past logging":    {strings.Repeat("level=error retrying\n", 900) + "not ok 7 - sums\n" + noise, []string{"not ok 7"}},
		"only a hint":     {noise + "a.go:1: undefined: x\n" + noise, []string{"undefined: x"}},
		"deep in a flood": {flood + "FAIL deep\n" + flood + "the end", []string{"FAIL deep", "the end"}},
		"one long line":   {strings.Repeat("é", 1e6) + "the end", []string{"the end"}},
		"a long failure":  {"error: " + strings.Repeat("x", 1e6) + "\n" + noise, []string{"error: x"}},
	} {
		got, _ := digestOf(c.output)
		for _, want := range c.want {
			if strings.Count(got, want) != 1 || len(got) > maxExcerpt || !utf8.ValidString(got) {
				t.Errorf("%s: want %q once in %d bytes:\n%s", name, want, len(got), got)
			}
		}
	}
}

func TestFingerprint(t *testing.T) {
	flood := strings.Repeat("y\n", 2*skimAfterLines)
	for same, pairs := range map[bool][][2]string{
		true: {
			{"ok  \tpkg\t0.012s", "ok  \tpkg\t(cached)"},
			{"=== 1 failed in 9.99s ===", "== 1 failed in 61.02s (0:01:01) =="},
			{"✕ adds (5 ms)\nTime: 1.2 s, estimated 2 s", "✕ adds\nTime: 0.9 s"},
			{"# duration_ms 45.1", "# duration_ms 102.77"},
			{"real\t0m0.003s", "real\t1m2.5s"},
			{"Finished in 0.1 seconds, 80.1 runs/s", "Finished in 2 seconds, 7 runs/s"},
			{"2026-01-02T03:04:05.678Z up", "2026-11-12T13:14:15Z up"},
			{"at 1767225600123456789", "at 1767225699000000001"},
			{"open /tmp/TestA123/001/x: denied", "open /tmp/TestA9/001/x: denied"},
			{"goroutine 7 at 0xc000012345", "goroutine 19 at 0xc0000abcde"},
			{"dial 127.0.0.1:40001", "dial 127.0.0.1:5123"},
			{"id 123e4567-e89b-12d3-a456-426614174000", "id f23e4567-e89b-12d3-a456-42661417400a"},
			{"FAIL a\nFAIL b", "FAIL b\nFAIL a"},
		},
		false: {
			{"3 failed in 1s", "2 failed in 1s"},
			{"1 failed, 2 passed", "2 failed, 1 passed"},
			{"user: 3 failed", "user: 2 failed"},
			{"3 skipped", "4 skipped"},
			{"FAIL a\nFAIL a", "FAIL a"},
			{"a ok\nb FAIL", "a FAIL\nb ok"},
			{"got 0x1f", "got 0x2f"},
			{"got -1", "got 1"},
			{filepath.FromSlash("/tmp/project/a.go:1"), filepath.FromSlash("/tmp/project/b.go:1")},
			{flood + "3 failed", flood + "2 failed"},
		},
	} {
		for _, pair := range pairs {
			_, a := digestOf(pair[0])
			if _, b := digestOf(pair[1]); (a == b) != same {
				t.Errorf("%.60q and %.60q: want same = %v", pair[0], pair[1], same)
			}
		}
	}
}

func TestLastNumber(t *testing.T) {
	const refused = "refused"
	for text, want := range map[string]string{
		"1 then 0.700\n": "0.700", "score=-3.": "-3", "coverage: 87.5% of statements": "87.5", "+.5": "0.5", "−2": "-2", "-0.0": "0.0",
		"1.5e-3": "0.0015", "2E+3": "2000", `{"f1":0.9}`: "0.9", "120ms": "120", "1,234,567.5 bytes": "1234567.5", "a,1,2,3": "3",
		"7 on x86-64 v1.2.3 sha256 3rd 1.2.3 7f3a": "7", "\x1b[32m4\x1b[0m": "4", "score.....12": "12", "得分85分": "85", "1\r2": "2",
		"": "", "information": "", "1 NaN": refused, "-inf": refused, "1e999999999999999999999": refused, "0,85": refused,
	} {
		found := lastNumber(text)
		if found.problem != "" {
			found.number = refused
		}
		if found.number != want {
			t.Errorf("%q: got %q, want %q", text, found.number, want)
		}
	}
}

func FuzzOutput(f *testing.F) {
	f.Add("FAIL \x1b[1m 1m2s /tmp/x 1,000.5e-2\r\n", uint16(300))
	f.Fuzz(func(t *testing.T, text string, copies uint16) {
		if got, _ := digestOf(strings.Repeat(text, int(copies%500))); len(got) > maxExcerpt || !utf8.ValidString(got) || strings.Contains(got, "\x1b") {
			t.Errorf("bad excerpt of %d bytes: %q", len(got), got)
		}
		if number := lastNumber(text).number; number != "" {
			if _, ok := new(big.Rat).SetString(number); !ok {
				t.Errorf("%q is not a decimal", number)
			}
		}
	})
}
