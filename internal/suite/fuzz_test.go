//go:build unix

package suite

import (
	"strings"
	"testing"

	"ralph-loop/internal/project"
)

// The readers take whatever an agent writes. With no change, they must give back what they were given.
func FuzzReaders(f *testing.F) {
	f.Add("A = $(A) $(B\ndefine B\nx\nendef\ninclude $(A)\ntest: a ; b \\\n c\n\t$(MAKE) test\n", ":\n=\n\tx")
	f.Add("#![a]\n#[cfg(test)]\nmod t { '\\'' r#\"}\"# }\nconst A: [u8; 1] = { [1] };", "}{ '")
	f.Add("a # noqa\n/* eslint-disable */ b\n", `{"scripts":{"test":"npm test"}}`)
	f.Fuzz(func(t *testing.T, old, now string) {
		p := &claimFiles{Claim: Claim{Root: "nowhere"}, changed: map[string]string{"a.c": added}}
		withOldTests(old, now)
		withoutNewMarkers(old, now)
		p.follow(old)
		project.ReadMakefile(".", []string{"Makefile"}, func(name string) string {
			if strings.Contains(name, "/") {
				return ""
			}
			return old
		}).Reached(nil)
		for name, same := range map[string]func(old, now string) string{
			"rust": withOldTests, "markers": withoutNewMarkers,
		} {
			if got := same(old, old); got != old {
				t.Errorf("%s made %q of %q", name, got, old)
			}
		}
	})
}
