package check

// meaning is what a line of some shape stands for.
type meaning uint8

const (
	aTest meaning = iota
	// aGuess is a name that counts only where the output has no other.
	aGuess
	// aPackage is named if none of its tests was, as after a crash.
	aPackage
	// aFile comes above its tests, and is named only by thatFile.
	aFile
	thatFile
	aHeading
	// aTitle begins a name that ends at a colon, perhaps some lines on.
	aTitle
	noName
)

// shape is a line that a runner prints, without its indentation. In a pattern, * is any text, ~ any text with
// no space, 9 a number, and $ the end of the line or a space and then anything. Braces are around the name.
type shape struct {
	line string
	is   meaning
	// under is the pattern of the line above, and in the section that a heading must have opened.
	under, in, opens string
	unbuilt          bool
}

// shapes are tried in order, and the first that fits counts.
var shapes = []shape{
	// go test, also with -json, and gotestsum
	{line: "--- FAIL: {~} (9s)"},
	{line: "FAIL\t{~} [* failed]", is: aPackage, unbuilt: true},
	{line: "FAIL\t{~}\t9s", is: aPackage},
	{line: `~"Action":"fail",~"Test":"{~}",*`},
	{line: `~"Action":"fail","Package":"{~}",~"FailedBuild":*`, is: aPackage, unbuilt: true},
	{line: "=== FAIL: ~ {~} (9s)"},
	{line: "{~.go}:9:9: *", under: "# ~$", is: aGuess, unbuilt: true},
	{line: "vet: {~.go}:9:9: *", is: aGuess, unbuilt: true},

	// pytest, whose last list can be turned off, and unittest
	{line: "FAILED {~::~[*]}$"},
	{line: "FAILED {~::~}$"},
	{line: "SUBFAILED* {~::~}$"},
	{line: "ERROR {~::~[*]}$"},
	{line: "ERROR {~::~}$"},
	{line: "ERROR {~.py}$", unbuilt: true},
	{line: "_~ ERROR collecting {*} _~", is: aGuess, unbuilt: true},
	{line: "__~ coverage: platform *", is: noName},
	{line: "__~ {*} _~_", is: aGuess},
	{line: "ImportError while loading conftest '{*}'.", unbuilt: true},
	{line: "ERROR: {~} (unittest.loader._FailedTest~)", unbuilt: true},
	{line: "ERROR: {~ (~.~)}$"},
	{line: "FAIL: {~ (~.~)}$"},

	// cargo test and nextest
	{line: "test {*} (line 9) *... FAILED"},
	{line: "test {~} *... FAILED"},
	{line: "---- {*} (line 9) stdout ----"},
	{line: "---- {~} stdout ----"},
	{line: "FAIL [*s] (*9/9) {*}"},
	{line: "FAIL [*s] {*}"},
	{line: "error: could not compile `{~}`*", unbuilt: true},

	// Vitest and Jest
	{line: "FAIL  {*} [ * ]", unbuilt: true},
	{line: "FAIL  {* > *}"},
	{line: "FAIL {*} (9 s*)", is: aFile},
	{line: "FAIL {*}", is: aFile},
	{line: "● Test suite failed to run", is: thatFile, unbuilt: true},
	{line: "● Console", is: noName},
	{line: "● * Warning:", is: noName},
	{line: "● {*}"},

	// node:test, which counts a file that does not load as a test, and TAP
	{line: "✖ {~.~js} (9ms)", unbuilt: true},
	{line: "✖ {~.ts} (9ms)", unbuilt: true},
	{line: "✖ {*} (9ms)"},
	{line: "not ok 9 - {~.~js}", unbuilt: true},
	{line: "not ok 9 - {~.ts}", unbuilt: true},
	{line: "not ok * # TODO$", is: noName},
	{line: "not ok 9 - {*} # time=*"},
	{line: "not ok 9 - {*}"},
	{line: "not ok 9 {*}"},

	// Mocha
	{line: "9 failing", is: aHeading, opens: "mocha"},
	{line: "9 passing (~)", is: aHeading},
	{line: "9) {*}", in: "mocha", is: aTitle},
	{line: "Exception during run: *", is: noName, unbuilt: true},

	// RSpec and minitest
	{line: "rspec ~ # {*}"},
	{line: "An error occurred while loading {~}.$", unbuilt: true},
	{line: "{*#*} [~:9]:", under: "*Failure:"},
	{line: "{*#*}:", under: "*Error:"},

	// PHPUnit, which lists risky and skipped tests in the same way
	{line: "There w~ 9 failure~:", is: aHeading, opens: "phpunit"},
	{line: "There w~ 9 error~:", is: aHeading, opens: "phpunit"},
	{line: "There w~ 9 *:", is: aHeading},
	{line: "9) {~::* with data set *} (*)", in: "phpunit"},
	{line: "9) {~::*}", in: "phpunit"},

	// ExUnit
	{line: "9) {test * (~)}"},
	{line: "9) {doctest *} (9) (~)"},
	{line: "== Compilation error in file {*} ==", unbuilt: true},

	// JUnit under Maven and Gradle, and dotnet test
	{line: "[ERROR] Tests run: *", is: noName},
	{line: "[ERROR] {*} -- Time elapsed: *<<< ~!"},
	{line: "[ERROR] {*}  Time elapsed: *<<< ~!"},
	{line: "[ERROR] {~}:[9,9] *", unbuilt: true},
	{line: "{* > *} FAILED"},
	{line: "e: {~.kt}:*", unbuilt: true},
	{line: "Failed {*} [9 ~s]"},
	{line: "Failed {*} [9 m 9 s]"},
	{line: "Failed {*} [< 1 ms]"},

	// Compilers, type checkers and interpreters
	{line: "{~}(9,9): error ~: *", unbuilt: true},
	{line: "{~}:9:9 - error TS*", unbuilt: true},
	{line: "{~.~}:9:~ error: *", unbuilt: true},
	{line: "{~.~}:9:9: fatal error: *", unbuilt: true},
	{line: "*: undefined reference to *", is: noName, unbuilt: true},
	{line: "SyntaxError: *JSON*", is: noName},
	{line: "SyntaxError: *", is: noName, unbuilt: true},
	{line: "IndentationError: *", is: noName, unbuilt: true},
	{line: "*(SyntaxError)", is: noName, unbuilt: true},
	{line: "*(LoadError)", is: noName, unbuilt: true},
	{line: "PHP Parse error: * in {~} on line 9", unbuilt: true},
}

// missingNames are what a program says of a module, function, member, parameter or option that is not there.
var missingNames = []string{
	": undefined: ",
	"ImportError: ", "ModuleNotFoundError: ", "NameError: ", "AttributeError: ", "unexpected keyword argument",
	" positional argument",
	"ReferenceError", " is not a function", " is not a constructor", "Cannot find module ", "Cannot find package ",
	"undefined method ", "undefined local variable ", "uninitialized constant ", "cannot load such file",
	"unknown keyword", "wrong number of arguments",
	"Call to undefined ", `Error: Class "`, "(UndefinedFunctionError)", "NoSuchMethod", "ClassNotFoundException",
	"unrecognized arguments", "invalid choice: ", "No such option", "No such command", "flag provided but not defined",
	"unknown flag", "unknown command", "nknown option", "Unknown argument", "invalid option", "unexpected argument '",
	// What a test says that asks only whether a name is there
	" to respond to ", " = hasattr(",
	"actual: 'undefined'", "actual:   'undefined'", `Received: "undefined"`, "expected 'undefined' to ",
}

// notMissingNames tell a missing value, or an extract of the source, from those.
var notMissingNames = []string{"AttributeError: 'None", " for nil", "except "}
