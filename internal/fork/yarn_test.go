//go:build unix

package fork

import "testing"

func TestYarnFindsItsCacheFromTheFork(t *testing.T) {
	f := Fork{Top: "/home/state/a/app", record: record{From: "/home/app"}}
	for given, want := range map[string]string{
		"./":                         "./",
		"./.yarn/cache/a.zip/a/":     "./.yarn/cache/a.zip/a/",
		"../.yarn/cache/a.zip/a/":    "../../../.yarn/cache/a.zip/a/",
		"./.yarn/__virtual__/a/1/b/": "./.yarn/__virtual__/a/1/b/",

		"./.yarn/__virtual__/a/2/.yarn/cache/a.zip/a/": "./.yarn/__virtual__/a/4/.yarn/cache/a.zip/a/",
	} {
		field := func(way string) string { return `"packageLocation": "` + way + `",\` }
		if got := f.movePackageMap(".pnp.cjs", field(given)); got != field(want) {
			t.Errorf("%s: got %s, want %s", given, got, want)
		}
	}
}
