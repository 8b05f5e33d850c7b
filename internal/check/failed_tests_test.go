package check

import (
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"ralph-loop/internal/loop"
)

func testsIn(output string) failedTests {
	d := newDigest("/tmp/project", io.Discard)
	for chunk := range slices.Chunk([]byte(output), 4093) {
		_, _ = d.Write(chunk)
	}
	d.finish()
	return d.tests
}

func expectTests(t *testing.T, output, names string, fault loop.Fault) {
	t.Helper()
	read := testsIn(output)
	if got := strings.Join(read.names(), "|"); got != names || read.fault != fault || read.more {
		t.Errorf("%.200q\n got %q, %q, more: %v\nwant %q, %q", output, got, read.fault, read.more, names, fault)
	}
}

func TestFailedTestsInRealOutput(t *testing.T) {
	three := func(prefix string) string {
		return prefix + "builds receipt|" + prefix + "sums total|" + prefix + "takes discount"
	}
	snake := func(prefix string) string { return strings.ReplaceAll(three(prefix), " ", "_") }
	for files, names := range map[string]string{
		"go":                    "TestDiscount|TestReceipt|TestRestock|TestTotal|TestTotal/two_items",
		"go-v make":             "TestDiscount|TestReceipt|TestTotal|TestTotal/two_items",
		"go-panic":              "TestRestock|TestTotal",
		"go-build":              "shop/broken",
		"cargo cargo-backtrace": snake("tests::"),
		"cargo-build":           "shop",
		"vitest vitest-verbose": three("v/cart.test.mjs > cart > "),
		"jest jest-verbose":     three("cart › "),
		"mocha":                 three("cart "),
		"node-spec node-tap":    "builds receipt|cart|sums total|takes discount",
		"pytest pytest-v":       snake("test_cart.py::test_"),
		"unittest-v": "test_builds_receipt (test_cart.Cart.test_builds_receipt)|" +
			"test_sums_total (test_cart.Cart.test_sums_total)|test_takes_discount (test_cart.Cart.test_takes_discount)",
		"maven":  "sumsTotal(shop.CartTest)|takesDiscount(shop.CartTest)",
		"tsc":    "ts/cart.ts|ts/stock.ts",
		"eslint": "",
	} {
		for file := range strings.FieldsSeq(files) {
			output, err := os.ReadFile("testdata/" + file + ".txt")
			if err != nil {
				t.Fatal(err)
			}
			var fault loop.Fault
			if file == "tsc" || strings.HasSuffix(file, "-build") {
				fault = loop.Unbuilt
			}
			expectTests(t, string(output), names, fault)
		}
	}
}

func TestShapes(t *testing.T) {
	const unbuilt, missing = loop.Unbuilt, loop.MissingName
	for _, c := range []struct {
		output, names string
		fault         loop.Fault
	}{
		{"--- FAIL: TestA (0.10s)\nFAIL\tshop/a\t0.2s\npanic: in init\nFAIL\tshop/b\t0.1s", "TestA|shop/b", ""},
		{"# shop\n./a.go:3:8: undefined: x", "a.go", unbuilt},
		{"a.go:3:8: exported function lacks a comment (revive)", "", ""},
		{`{"Time":"1","Action":"fail","Package":"shop","Test":"TestA/b","Elapsed":0}`, "TestA/b", ""},
		{"FAILED a.py::t[1 - 2] - assert [1] - 2\nFAILED a.py::u - assert [1] - 2\nERROR a.py::T::v",
			"a.py::T::v|a.py::t[1 - 2]|a.py::u", ""},
		{"____ T.test_b ____\n_ _ _ _ _\nE   AttributeError: 'Cart' object has no attribute 'x'", "T.test_b", missing},
		{"E   AttributeError: 'NoneType' object has no attribute 'x'\n    except ImportError:  # old", "", ""},
		{"____ coverage: platform linux, python 3.11.17-final-0 ____", "", ""},
		{"E   TypeError: total() got an unexpected keyword argument 'tax'", "", missing},
		{"E   SystemExit: 2\nshop: error: unrecognized arguments: --tax", "", missing},
		{"not ok 1 has sum\n  expected: 'function'\n  actual:   'undefined'", "has sum", missing},
		{"  expected Cart to respond to :sum", "", missing},
		{"E    +  where False = hasattr(cart, 'sum')", "", missing},
		{"  #<Cart> received :warn with unexpected arguments", "", ""},
		{"___ ERROR collecting a.py ___\nE   ImportError: cannot import name 'x'\nERROR a.py", "a.py", unbuilt},
		{"ERROR: test_a (unittest.loader._FailedTest.test_a)\nFAIL: test_s (b.T.test_s) (i=1)\nFAILED (errors=1)",
			"test_a|test_s (b.T.test_s)", unbuilt},
		{"test src/lib.rs - sum (line 12) ... FAILED\ntest a::b - should panic ... FAILED\n---- a::b stdout ----",
			"a::b|src/lib.rs - sum", ""},
		{"FAIL ./b.test.js\n  ● Console\n  ● cart › sums\n    TypeError: c.sum is not a function", "cart › sums", missing},
		{"FAIL ./a.test.js (5.1 s)\n  ● Test suite failed to run", "a.test.js", unbuilt},
		{" FAIL  a.test.mjs [ a.test.mjs ]\n FAIL  b.test.mjs > b", "a.test.mjs|b.test.mjs > b", unbuilt},
		{"✖ /tmp/project/a.test.mjs (115.08ms)\n✖ b (twice) (1.6ms)\n✖ c (0.6ms) # TODO", "a.test.mjs|b (twice)", unbuilt},
		{"not ok 2 - b\n  name: 'ReferenceError'\nnot ok 3 - c # TODO\nnot ok 4 d\nok 5 - is not a function", "b|d", missing},
		{"  1) b\n  2 failing\n  1) a\n       b\n         c:\n     Error: why:\n  2) top:\nSyntaxError: bad JSON",
			"a b c|top", ""},
		{"Pending:\n  1) Cart later\nFailures:\n  1) Cart sums\n   undefined method `x' for nil:NilClass\n" +
			"rspec ./a_spec.rb:2 # Cart sums\nrspec ./a_spec.rb[1:3] # Cart has 1", "Cart has 1|Cart sums", ""},
		{"An error occurred while loading ./spec/a_spec.rb. - Did you mean?", "spec/a_spec.rb", unbuilt},
		{"  1) Failure:\nCart#test_0001_adds up [t.rb:7]:\n  2) Error:\nT#test_b:\nNameError: uninitialized constant X\n" +
			"  3) Skipped:\nT#test_c [t.rb:5]:", "Cart adds up|T#test_b", missing},
		{"There was 1 error:\n\n1) T::testA\nError: Call to undefined function a()\nThere were 2 failures:\n" +
			"1) T::testB with data set #0 (1)\n2) T::testC\nThere was 1 risky test:\n1) T::testD",
			"T::testA|T::testB with data set #0|T::testC", missing},
		{"  1) test sums up (CartTest)\n  2) doctest Cart.sum/1 (3) (CartTest)",
			"doctest Cart.sum/1|test sums up (CartTest)", ""},
		{"== Compilation error in file test/a_test.exs ==", "test/a_test.exs", unbuilt},
		{"[ERROR] shop.CartTest.sums -- Time elapsed: 0.012 s <<< FAILURE!", "shop.CartTest.sums", ""},
		{"[ERROR] /tmp/project/src/Cart.java:[3,9] cannot find symbol", "src/Cart.java", unbuilt},
		{"CartTest > sums up() FAILED\n> Task :app:test FAILED", "CartTest > sums up()", ""},
		{"  Failed Shop.Sums(n: 1) [< 1 ms]\n  Failed Shop.Adds [12 ms]\nFailed!  - Failed: 2", "Shop.Adds|Shop.Sums(n: 1)", ""},
		{"/tmp/project/Cart.cs(3,9): error CS0103: no such name [/tmp/project/a.csproj]", "Cart.cs", unbuilt},
		{"a.c:3:9: error: expected ';'\nb.py:7: error: Incompatible types", "a.c|b.py", unbuilt},
	} {
		expectTests(t, c.output, c.names, c.fault)
	}
}

func TestAListThatIsNotWholeSaysSo(t *testing.T) {
	for output, want := range map[string]int{
		numbered(2*maxFailures, "--- FAIL: Test# (0.00s)\n"):                     maxFailedTests,
		strings.Repeat("y\n", 2*skimAfterLines) + "rspec ./a_spec.rb:2 # sums\n": 1,
	} {
		if read := testsIn(output); len(read.names()) != want || !read.more {
			t.Errorf("%.30q: %d names, more: %v", output, len(read.names()), read.more)
		}
	}
}
