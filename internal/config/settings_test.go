package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ralph-loop/internal/hosts"
)

func settingsOf(t *testing.T, content string) (*SettingsFile, error) {
	t.Helper()
	root := t.TempDir()
	if err := os.WriteFile(filepath.Join(root, SettingsName), []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	return ProjectSettings(root)
}

func TestSettingsFaults(t *testing.T) {
	for content, want := range map[string]string{
		"\nverfy = ['x']":                   "line 2: unknown key \"verfy\"\nDid you mean verify?",
		"promise = 'x'":                     "Did you mean completion-promise?",
		"\r\n\r\nrun = { wortree = true }":  "line 3: unknown key \"wortree\"\nDid you mean worktree?",
		"[run]\nresume = true":              "line 2: resume is for one call",
		"[run]\nargs = []":                  "Put it under [hosts.NAME]",
		"[runs]":                            `line 1: "runs" is no table`,
		"[[run]]":                           `line 1: "run" is no table`,
		"[hosts.cluade]":                    "Did you mean [hosts.claude]?",
		"[hosts.claude]\nargs = '-a -b'":    "line 2: args must be a list",
		"[hosts.claude]\nverify = ['x']":    "line 2: verify is under a host",
		"max-time = 30":                     `line 1: max-time = "30" has no unit`,
		"max-iterations = 2.5":              "is not a whole number",
		"notify = 'yes'":                    "notify is a switch",
		"verify = true":                     "Give it a command",
		"verify = ['x', '']":                "Give it a command",
		"score = ['a', 'b']":                "takes one value",
		"\n[a.b.c.d]\ne.f.g.h.i = 1":        "line 3: keys, tables and lists are nested more than 8",
		"[[a.b.c.d.e.f.g.h.i]]":             "line 1: keys, tables and lists are nested more than 8",
		"a.b.c = {d = {e.f = [[{g = 1}]]}}": "line 1: keys, tables and lists are nested more than 8",
		"a.b.c.d.e.f.g.h = 1":               `line 1: "a" is no table`,
		"\nverify = make test":              "line 2: ",
		"notify = true\nnotify = false":     "line 2: ",
		"prd = true\neach = '*.go'":         "each is set in .ralph-loop.toml, line 2",
		"host = 'codex'\nagent-cmd = 'cat'": "each name an agent",
	} {
		if _, err := settingsOf(t, content); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: error %v, want %q", content, err, want)
		}
	}
}

func TestTemplateReadsBack(t *testing.T) {
	const check = `cd "a b\c" && make tést`
	f, err := settingsOf(t, SettingsTemplate([]string{check}, hosts.All()))
	if err != nil || f.top[0].Values[0] != check || len(f.hostArgs) > 0 {
		t.Errorf("got %+v, error %v", f, err)
	}
}
