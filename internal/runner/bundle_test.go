package runner

import (
	"strings"
	"testing"
)

func manifestWith(old, replacement string) string {
	hash := strings.Repeat("a", 40)
	good := `{"format":2,"source":{"file":"prd.json"},"attempts":[{"key":"A","base":"` + hash + `","tip":"b` + hash[1:] + `","stage":"finished"}]}`
	return strings.Replace(good, old, replacement, 1)
}

func TestManifestsThatAreRefused(t *testing.T) {
	for _, c := range [][2]string{{`"format":2`, `"format":3`}, {"prd.json", "../prd.json"}, {`"tip":"b`, `"tip":"--output=`}, {`"A"`, `""`}, {"]}", ""}} {
		if _, err := parseManifest(manifestWith(c[0], c[1])); err == nil {
			t.Errorf("accepted %q in place of %q", c[1], c[0])
		}
	}
	if _, err := parseManifest(manifestWith("", "")); err != nil {
		t.Error(err)
	}
}

func FuzzManifest(f *testing.F) {
	f.Add(manifestWith(`"finished"`, `"working","dir":"elsewhere","branch":"main"`))
	f.Fuzz(func(t *testing.T, message string) {
		shard, _ := parseManifest(message)
		for _, a := range shard.Attempts {
			if a.Dir != "" || a.Branch != "" || a.Stage == working || a.Stage == merged {
				t.Errorf("a bundle names a worktree or a branch to remove: %+v", a)
			}
		}
	})
}
