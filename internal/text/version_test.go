package text

import "testing"

func TestVersionIn(t *testing.T) {
	for said, want := range map[string]string{
		"2.1.358 (Claude Code)\n": "2.1.358",
		"codex-cli 0.177.3\n":     "0.177.3",
		"0.73.0-preview.2\n":      "0.73.0",
		"GitHub Copilot CLI 1.0.102.\nRun 'copilot update' to check for updates.\n": "1.0.102",
		"git version 2.47.1.windows.2\n":                                            "2.47.1",
		"git version 2.39.5 (Apple Git-154)\n":                                      "2.39.5",
		"Loading... v1.19\n":                                                        "1.19",
		"local\n":                                                                   "",
	} {
		if got := VersionIn(said); got != want {
			t.Errorf("%q: got %q, want %q", said, got, want)
		}
	}
}

func TestIsOlder(t *testing.T) {
	for _, c := range []struct {
		version, than string
		want          bool
	}{
		{"2.1.108", "2.1.157", true},
		{"2.1.99", "2.1.157", true},
		{"2.1.157", "2.1.157", false},
		{"2.10.0", "2.9.9", false},
		{"2.38", "2.38.0", false},
		{"0.1.0", "", false},
	} {
		if IsOlder(c.version, c.than) != c.want {
			t.Errorf("%s older than %q: want %v", c.version, c.than, c.want)
		}
	}
}
