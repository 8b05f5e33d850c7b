package secret

import (
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"ralph-loop/internal/shell"
)

// These are made up, and put together here so that no scanner takes this file for a leak.
const (
	stripeKey = "sk_" + "live_4kq9Zr7TmadeUp81Lx2b"
	githubKey = "ghp" + "_Z8m2madeUp4Kq7Lr1Tx9Bv3Nc6Hd0Fs5Wy"
	testsKey  = "ghp" + "_A1b2InTheTests3c4D5e6F7g8H9i0J1k2L"
	pemBlock  = "-----BEGIN RSA PRIVATE" + " KEY-----\nMIIEmadeUpAAKCAQEA7bq9\nZr7Tq81Lx2b==\n-----END RSA PRIVATE KEY-----"
	dotEnv    = "# Local\nexport DB_PASSWORD=\"h0rse battery\"\nREGION=eu-central-9 # near\nMODE=development\nPORT=8080\n" +
		"ADMIN_PASS=changeme\nDB=postgres://app:w1nter-pw@db/app\n"
)

func write(t *testing.T, dir, name, content string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func project(t *testing.T) *Filter {
	dir := t.TempDir()
	write(t, dir, ".gitignore", ".env\n.dev.vars\n")
	write(t, dir, "README.md", "Run it in development, with "+testsKey+".\n")
	write(t, dir, ".npmrc", "//old.example/:_authToken=public-one\n")
	write(t, dir, ".env.development", "MODE=")
	write(t, dir, "old.js", "pay()")
	for _, args := range []string{"init -q", "add -A", "-c user.name=t -c user.email=t@example.com commit -qm start"} {
		if out, err := exec.Command("git", append([]string{"-C", dir}, strings.Fields(args)...)...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	write(t, dir, ".env", dotEnv)
	write(t, dir, "apps/web/.dev.vars", "SESSION=kept-further-down")
	t.Setenv("DEPLOY_TOKEN", "from-the-environment")
	write(t, dir, "apps/api/.env", "CERT_SECRET=\"first-l1ne-of-it\nsecond-l1ne-of-it\"\nHOST=localhost")
	t.Setenv("SSH_KEY", "/keys/deploy-2.pem")
	t.Setenv("EDITOR", "an-ordinary-value")
	return &Filter{Dirs: []string{dir}, Commands: []string{
		`API_KEY='on the line' NODE_OPTIONS=--no-warnings make test`, "deploy --api-token given-as-option --target production",
		"docker run -e API_KEY=for-docker-1 --env=API_TOKEN=for-docker-2 img", "mvn -Dsonar.token=for-maven", "mysql -pfor-mysql",
		"curl -u me:for-curl-1 -H 'X-Api-Key: for-curl-2' 'https://host/?api_key=for-curl-3&page=everything'",
	}}
}

func TestHide(t *testing.T) {
	f := project(t)
	for _, secret := range []string{
		"h0rse battery", "eu-central-9", "w1nter-pw", "kept-further-down", "from-the-environment", "on the line",
		"for-docker-1", "for-docker-2", "for-maven", "for-mysql", "for-curl-1", "for-curl-2", "for-curl-3",
		"first-l1ne-of-it second-l1ne-of-it", "second-l1ne-of-it",
		"given-as-option", stripeKey, githubKey, pemBlock, strings.ReplaceAll(pemBlock, "\n", `\n`),
	} {
		if got := f.Hide("It said " + secret + ", twice: " + secret); got != "It said [hidden], twice: [hidden]" {
			t.Errorf("%q became %q", secret, got)
		}
	}
	for text, want := range map[string]string{
		"cut at from-the-env…":                      "cut at [hidden]…",
		"https://me:pa55word9@host/x":               "https://me:[hidden]@host/x",
		`curl -H "Authorization: Bearer abc123def"`: `curl -H "Authorization: Bearer [hidden]"`,
	} {
		if got := f.Hide(text); got != want {
			t.Errorf("%q became %q", text, got)
		}
	}
	for _, text := range []string{
		"port 8080", "in development", testsKey, "an-ordinary-value", "--no-warnings", "production", "/keys/deploy-2.pem",
		"localhost", "from-the-start", "sk_" + "live_xxxxxxxxxxxxxxxxxxxxxxxx", "https://user:${PASSWORD}@host",
	} {
		if got := f.Hide(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestAShortSecretIsHiddenWhereItStandsAlone(t *testing.T) {
	f := project(t)
	for name, value := range map[string]string{
		"PGPASSWORD": "hunter2", "DOOR_KEY": "4711", "MAX_TOKENS": "4096", "USE_TOKEN": "true", "ROOT_PASS": "pass", "APP_SECRET": "A1b2",
	} {
		t.Setenv(name, value)
	}
	for text, want := range map[string]string{
		"tried hunter2 hunter2, 4711 and A1b2": "tried [hidden] [hidden], [hidden] and [hidden]",
		"https://me:pw12@host":                 "https://me:[hidden]@host",
		"commit a4711f, 4096, true, pass 3":    "commit a4711f, 4096, true, pass 3",
	} {
		if got := f.Hide(text); got != want {
			t.Errorf("%q became %q", text, got)
		}
	}
	write(t, f.Dirs[0], "port.go", "const port = 4711")
	if f.IsCredential("port.go") || slices.Contains(Remember("", nil), fingerprint("", "hunter2")) {
		t.Error("a short secret keeps work out of a commit, or its hash is stored")
	}
}

func TestASecretThatIsPastedIntoATrackedFileStaysOne(t *testing.T) {
	f := project(t)
	write(t, f.Dirs[0], "README.md", stripeKey)
	if got := f.Hide(stripeKey); got != Hidden {
		t.Error(got)
	}
}

func TestASecretVariableIsRememberedInAnotherShell(t *testing.T) {
	f := project(t)
	f.Salt, f.Remembered = "loop", Remember("loop", nil)
	if stored := strings.Join(f.Remembered, " "); strings.Contains(stored, "from-the") {
		t.Error(stored)
	}
	t.Setenv("DEPLOY_TOKEN", "")
	if got := f.Hide(`key="from-the-environment", from-the-environs-too`); got != `key="[hidden]", from-the-environs-too` {
		t.Error(got)
	}
}

func TestWithoutGit(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("GIT_CEILING_DIRECTORIES", filepath.Dir(dir))
	write(t, dir, ".env.local", dotEnv)
	if got := (&Filter{Dirs: []string{dir}}).Hide("h0rse battery"); got != Hidden {
		t.Error(got)
	}
}

func TestHiddenInLeavesTheOriginal(t *testing.T) {
	type note struct {
		Text  *string
		Lines []string
	}
	original := []note{{new(stripeKey), []string{stripeKey}}}
	got := HiddenIn(project(t), original)
	if *got[0].Text != Hidden || got[0].Lines[0] != Hidden || *original[0].Text != stripeKey || original[0].Lines[0] != stripeKey {
		t.Errorf("got %v from %v", got, original)
	}
}

func TestIsCredential(t *testing.T) {
	f := project(t)
	for _, c := range []struct {
		name, content string
		want          bool
	}{
		{name: "prod.env", content: "K=x", want: true},
		{name: ".env.test", content: "K=x", want: true},
		{name: "env.backup", content: dotEnv, want: true},
		{name: "settings.old", content: "SESSION=kept-further-down\n", want: true},
		{name: "server.key", content: pemBlock, want: true},
		{name: "account.json", content: `{"private_key": "` + strings.ReplaceAll(pemBlock, "\n", `\n`) + `"}`, want: true},
		{name: ".docker/config.json", content: `{"auths":{"r":{"auth":"bWU6eA=="}}}`, want: true},
		{name: ".kube/config", content: "users:\n- user:\n    token: t0ken\n", want: true},
		{name: "debug.log", content: strings.Repeat("a line\n", 200_000) + githubKey, want: true},
		{name: "release.jks", content: "\x00\x01", want: true},
		{name: "web/.npmrc", content: "//r/:_authToken=x\n", want: true},
		{name: ".netrc", content: "machine h login me password x\n", want: true},
		{name: ".git-credentials", content: "https://me:x@host\n", want: true},
		{name: "pay.js", content: `const key = "` + stripeKey + `"`, want: true},
		{name: "old.js", content: `const key = "` + stripeKey + `"`, want: true},
		{name: ".env.example", content: "DB_PASSWORD=h0rse battery\n", want: true},
		{name: ".npmrc", content: "//old.example/:_authToken=public-one\n//r/:_authToken=x\n", want: true},

		{name: ".npmrc", content: "//old.example/:_authToken=public-one\nfund=false\n"},
		{name: ".npmrc", content: "fund=false\n//r/:_authToken=${NPM_TOKEN}\n# _authToken=here\n"},
		{name: ".env.example", content: "ADMIN_PASS=changeme\nREGION=eu-central-9\nDB=postgres://user:password@db/app\n"},
		{name: ".env.development", content: "MODE=development"},
		{name: ".envrc", content: "use flake\nexport API_TOKEN=$(pass api)\n"},
		{name: ".environment.ts", content: "export default {}"},
		{name: "env.go", content: `const header = "-----BEGIN PRIVATE` + ` KEY-----"`},
		{name: "auth_test.go", content: testsKey},
		{name: "credentials.ts", content: "const password = form.password;\n"},
		{name: "keys.md", content: "-----BEGIN RSA PRIVATE" + " KEY-----\n...\n-----END RSA PRIVATE KEY-----\n"},
		{name: "setup.md", content: "Put it in /keys/deploy-2.pem, with ghp" + "_abcdefghijklmnopqrstuvwxyz"},
		{name: ".env.d.ts", content: "declare const env"},
		{name: "slides.key", content: "a talk"},
	} {
		write(t, f.Dirs[0], c.name, c.content)
		if got := f.IsCredential(c.name); got != c.want {
			t.Errorf("%s with %q: %v", c.name, c.content, got)
		}
	}
}

func TestReadEnvFileAsPeopleSaveIt(t *testing.T) {
	const clean = "A=one\nB = 'two #2' \n# C=no\nif true; then\n  export D=\"fo\\\"ur\" # note\nfi\nE=\nF=six#6"
	want := []shell.Assignment{
		{Name: "A", Value: "one"}, {Name: "B", Value: "two #2"}, {Name: "D", Value: `fo"ur`}, {Name: "E"}, {Name: "F", Value: "six#6"},
	}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for _, content := range []string{clean, "\ufeff" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), utf16} {
		if got := ReadEnvFile(write(t, t.TempDir(), ".env", content)); !reflect.DeepEqual(got, want) {
			t.Errorf("%q gave %q", content, got)
		}
	}
}

func TestIsEnvFile(t *testing.T) {
	for name, want := range map[string]bool{
		".env": true, "api/.env.local": true, ".env-production": true, ".envrc.local": true, "prod.env": true, ".dev.vars": true,
		".env.example": false, ".env.local.sample": false, "example.env": false, ".envrc": false, ".environment": false,
		".env/": false, "env": false,
	} {
		if got := IsEnvFile(name); got != want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
