package check

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
)

// TestRealOutput reads what the tools in testdata/README.md printed. Every test that passed there is called "fine".
func TestRealOutput(t *testing.T) {
	goTotal := []string{"FAIL: TestTotal", "_test.go:57: total is 41, want 42"}
	goCart := []string{
		"FAIL: TestReceipt", "cart_test.go:51: receipt differs", "+ item 0 costs 1 cents",
		"FAIL: TestTotal/two_items", "cart_test.go:69: total is 41, want 42",
		"FAIL: TestDiscount", "cart_test.go:88: no such coupon", "FAIL\tshop/cart",
	}
	goPanic := slices.Concat(goTotal, []string{
		"FAIL: TestRestock", "panic: assignment to entry in nil map", "stock.walk(", "stock_test.go:5 ",
		"stock.TestRestock(", "stock_test.go:74 ", "FAIL\tshop/stock",
	})
	cargo := []string{
		"builds_receipt stdout", "src/lib.rs:65:1:\nreceipt differs",
		"sums_total stdout", "src/lib.rs:83:1", "wrong total\n  left: 41\n right: 42",
		"takes_discount stdout", "src/lib.rs:100:25", "InvalidDigit", "172 passed; 3 failed",
	}
	js := func(more ...string) []string {
		return append(more, "builds receipt", "js:51:", "sums total", "js:68:",
			"takes discount", "js:3:48", "Cannot read properties of undefined")
	}
	vitest := js("to deeply equal", `"cents": 1,`, "expected 41 to be 42", "3 failed | 126 passed")
	jest := js("deep equality", `"cents": 1,`, "Expected: 42\n    Received: 41", "3 failed, 126 passed")
	node := func(more ...string) []string { return js(append(more, "deep-equal", "cents: 1,", "41 !== 42")...) }
	pytest := []string{
		"_ test_builds_receipt _", "test_cart.py:49", "At index 0 diff",
		"_ test_takes_discount _", "test_cart.py:65", "Expecting value: line 1",
		"_ test_sums_total _", "test_cart.py:83", "E       assert 41 == 42", "3 failed, 120 passed",
	}
	for name, wants := range map[string][]string{
		"go":              slices.Concat(goCart, goPanic),
		"go-v":            goCart,
		"go-panic":        goPanic,
		"go-build":        {"a.go:3:8: undefined: missing", "a.go:5:13: cannot use", "[build failed]"},
		"make":            slices.Concat(goCart, []string{"[Makefile:3: test] Error 2"}),
		"cargo":           cargo,
		"cargo-backtrace": cargo,
		"cargo-build": {"cannot find value `coupon`", "lib.rs:22:28", "expected `u32`, found `&str`", "lib.rs:21:25",
			"use of moved value", "lib.rs:23:46", "due to 3 previous errors"},
		"vitest":         vitest,
		"vitest-verbose": vitest,
		"jest":           jest,
		"jest-verbose":   jest,
		"mocha":          node("120 passing", "3 failing"),
		"node-spec":      node("pass 120", "fail 3"),
		"node-tap":       node("pass 120", "fail 3"),
		"pytest":         pytest,
		"pytest-v":       pytest,
		"unittest-v": {"FAIL: test_builds_receipt", `cart.py", line 50`, "Lists differ",
			"ERROR: test_takes_discount", `cart.py", line 66`, "Expecting value: line 1",
			"FAIL: test_sums_total", `cart.py", line 82`, "41 != 42", "Ran 123 tests", "failures=2, errors=1"},
		"maven": {"takesDiscount(", "CartTest.java:4)", "CartTest.java:68", `For input string: "SPRING"`,
			"sumsTotal(", "CartTest.java:51", "expected:<42> but was:<41>", "Tests run: 147, Failures: 1, Errors: 1"},
		"tsc": {"cart.ts(1,14): error TS2322", "cart.ts(30,14)", "stock.ts(1,21): error TS2304"},
		"eslint": {"e/b.js", "13:1  error    'missing' is not defined",
			"e/d.js", "13:1  error    'spare0' is constant", "74 problems"},
	} {
		t.Run(name, func(t *testing.T) {
			output, err := os.ReadFile("testdata/" + name + ".txt")
			if err != nil || len(output) <= maxExcerpt {
				t.Fatalf("%d bytes, %v", len(output), err)
			}
			got, _ := digestOf(string(output))
			expect(t, got, wants...)
			for line := range strings.Lines(got) {
				// An extract of the source may show the test next to the failing one.
				if strings.Contains(strings.ToLower(line), "fine") && !containsAny(line, "| it(", "defined") {
					t.Errorf("a passing test's line: %q", line)
				}
			}
		})
	}
}

func expect(t *testing.T, got string, wants ...string) {
	t.Helper()
	missing := slices.DeleteFunc(slices.Clone(wants), func(want string) bool { return strings.Contains(got, want) })
	if len(missing) > 0 || len(got) > maxExcerpt {
		t.Errorf("want %q in %d bytes:\n%s", missing, len(got), got)
	}
}

// numbered repeats text, with each # replaced by the number of the copy.
func numbered(n int, text string) string {
	var all strings.Builder
	for i := range n {
		all.WriteString(strings.ReplaceAll(text, "#", fmt.Sprint(i)))
	}
	return all.String()
}

func TestRoomIsShared(t *testing.T) {
	diff := numbered(500, "  - row # of a long diff\n")
	passes := numbered(500, "✓ fine #\n")
	for name, c := range map[string]struct {
		output string
		want   []string
	}{
		"long failures": {numbered(8, "FAIL test #\nError: why #\n"+diff+"  at a#.js:1:1\n"),
			[]string{"test 0\nError: why 0", "a0.js", "test 7\nError: why 7", "a7.js"}},
		"names, then details": {numbered(200, "× test #\n") + numbered(200, "FAIL test #\nError: why #\n"+diff),
			[]string{"× test 0", "why 0\n  - row 0", "why 4\n  - row 0"}},
		"logged errors first": {numbered(300, "Error: logged #\n  at log.js:1:1\n✓ fine\n") + "✕ sums\n  41\n" + passes,
			[]string{"✕ sums\n  41"}},
		"the project's frame": {"FAIL a\n" + numbered(900, "  at f (node_modules/x/#.js:1:1)\n") + "  at a.js:7:1\n" +
			numbered(900, "  at g (node:internal/#:1:1)\n") + "FAIL b\n" + diff, []string{"a.js:7:1", "row 90 "}},
		"the last of a Go test's logs": {"=== RUN   TestA\n" + numbered(900, "    a_test.go:3: step #\n") +
			"    a_test.go:9: boom\n--- FAIL: TestA (0.00s)\n" + passes, []string{"boom\n--- FAIL: TestA"}},
		"parallel Go tests": {"=== CONT  TestA\n    a_test.go:9: boom\n" +
			numbered(500, "=== CONT  TestB#\n    b_test.go:1: error: fine\n--- PASS: TestB# (0.00s)\n") +
			"--- FAIL: TestA (0.00s)\n", []string{"boom\n" + gap + "--- FAIL: TestA"}},
		"a Go test that hangs": {passes + "=== RUN   TestA\n    a_test.go:3: waiting\n",
			[]string{"TestA\n    a_test.go:3: waiting"}},
		"only passes": {passes, []string{"fine 400\n", "fine 499"}},
		"no sign":     {numbered(900, "step #\n"), []string{"step 810\n", "step 899"}},
	} {
		t.Run(name, func(t *testing.T) {
			got, _ := digestOf(c.output)
			expect(t, got, c.want...)
		})
	}
}

func TestFailuresAreBounded(t *testing.T) {
	for _, text := range []string{"FAIL #\n", "  a.go:#: x\n", "=== RUN   Test#\n" + strings.Repeat("x", 400) + "\n"} {
		d := newDigest("/tmp/project", io.Discard)
		_, _ = io.WriteString(d, "FAIL\n"+numbered(30_000, text))
		f := d.failures
		if kept := len(f.ranked) + len(f.open) + len(f.seen) + len(f.last) + len(f.held); kept > 12_000 {
			t.Errorf("%.20q: %d lines kept", text, kept)
		}
	}
}
