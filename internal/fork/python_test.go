package fork

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAnEditableInstallInAWindowsEnvironmentLeadsToTheCopy(t *testing.T) {
	for _, name := range []string{"VIRTUAL_ENV", "CONDA_PREFIX", "PYTHONPATH"} {
		t.Setenv(name, "")
	}
	project, to := t.TempDir(), t.TempDir()
	venv := filepath.Join(project, ".venv")
	site := filepath.Join(venv, "Lib", "site-packages")
	finder := "MAPPING = {'app': '" + strings.ReplaceAll(filepath.Join(project, "src", "app"), `\`, `\\`) + "'}\r\n"
	if err := os.MkdirAll(site, 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(site, "__editable___app_finder.py"), []byte(finder), 0o644); err != nil {
		t.Fatal(err)
	}
	if got, want := pythonPath(sitesOf([]string{venv}), strings.NewReplacer(project, to).Replace), filepath.Join(to, "src"); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
