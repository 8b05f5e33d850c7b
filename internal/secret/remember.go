package secret

import (
	"crypto/sha256"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
)

// A report or a resume may come from a shell that lacks the secret variables of the start. So a loop keeps a
// fingerprint of each: its length and a hash.

func fingerprint(salt, value string) string {
	hash := sha256.Sum256([]byte(salt + value))
	return fmt.Sprintf("%d:%x", len(value), hash[:6])
}

// Remember adds the fingerprints of this process's secret variables to earlier ones. salt is the loop's id.
func Remember(salt string, earlier []string) []string {
	all := slices.Clone(earlier)
	found := values{}
	found.addEnvironment(os.Environ())
	for value := range found {
		// The hash of a short one would give it away.
		if len(value) >= long {
			all = append(all, fingerprint(salt, value))
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// recall finds in a text the remembered secrets whose values are not known.
func (f *Filter) recall(text string) {
	known := map[string]bool{}
	for value := range f.values {
		known[fingerprint(f.Salt, value)] = true
	}
	for _, wanted := range f.Remembered {
		digits, _, _ := strings.Cut(wanted, ":")
		length, _ := strconv.Atoi(digits)
		for at := 0; !known[wanted] && length >= long && at+length <= len(text); at++ {
			startsWord := at == 0 || !isWordByte(text[at-1])
			if startsWord && fingerprint(f.Salt, text[at:at+length]) == wanted {
				f.values[text[at:at+length]], known[wanted] = true, true
			}
		}
	}
}

func isWordByte(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
}
