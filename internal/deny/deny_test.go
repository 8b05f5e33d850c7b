package deny

import (
	"slices"
	"strings"
	"testing"
)

func expect(t *testing.T, patterns []string, denied, allowed []string) {
	t.Helper()
	for _, line := range slices.Concat(denied, allowed) {
		if pattern, got := Match(patterns, line); got != slices.Contains(denied, line) {
			t.Errorf("%q with %q: denied = %v (%s)", line, patterns, got, pattern)
		}
	}
}

func TestSeesCommandsAndNotText(t *testing.T) {
	denied := []string{
		"git push", "git  push origin main 2>&1 | tail", "a && git push", "a;git push", "a || git push &", "a\ngit push", "a # c\ngit push",
		"x=$(git push)", "echo \"$(git push)\"", "echo `git push`", "(cd d; git push)", "{ git push; }", "((a); git push)", "diff <(git push) b",
		"if a; then git push; fi", "for r in a b; do git push $r; done", "case x in x) git push;; esac", "f() { git push; }", "! git push",
		"A=1 B='x y' git push", "sudo -u me git push", "env -i A=1 git push", "command git push", "time -p git push", "time -f %e git push", "timeout -k 1 30 git push",
		"echo a | xargs -I {} git push {}", "nohup nice -n 5 git push", "find . -exec git push \\;", "env -S 'git push'", "ssh -p 2 host 'git push'",
		`sh -c "git push"`, `bash -lc 'a && sh -c "git push"'`, "bash -euo pipefail -c 'git push'", `eval "git push"`, `pwsh -Command "git push"`,
		"echo 'git push' | sh", "bash <<EOF\ngit push\nEOF", "cat <<'E' | sh\ngit push\nE", "sh <<< 'git push'", "cat <<E\n$(git push)\nE",
		"cat <<-E >f\n\ttext\n\tE\ngit push", "echo $((1<<2))\ngit push", "git commit -m \"$(cat <<'E'\nit's (done\nE\n)\" && git push",
		"/usr/bin/git push", `"git" 'push'`, `\git pu\sh`, "git \\\n push", "git.exe push", ">log git push",
		"git -C dir push", "git -c a=b --no-pager push", "git --git-dir=x push",
	}
	allowed := []string{
		"", `echo "git push"`, "echo git push", `git commit -m "then; git push"`, "git commit -m push", "grep -r 'git push' .", "# git push",
		"cat <<EOF\ngit push\nEOF", "cat <<'E'\n$(git push)\nE", "echo '$(git push)'", `echo "\$(git push)"`, `echo a\; git push`,
		"git commit -m \"$(cat <<'E'\ngit push\nE\n)\"", "git stash push", "git -p stash push", "git -C push status", "git pushy", "git help push",
		"command -v git push", "a=(git push)", "sh -c 'echo git push'", "echo 'git push' > f.sh", "python3 -c 'git push'",
	}
	expect(t, []string{"git push"}, denied, allowed)
	expect(t, []string{"external"}, denied, allowed)
}

func TestTextThatDoesNotParse(t *testing.T) {
	denied := []string{
		`git push "`, "echo 'git push", "cat <<E\ngit push", "git push )", "git -C (pwd) push", "!(git push)", "@(git push)",
		"if ($?) { git push }", "if($?){Git Push}", "foreach ($r in 'a','b') { git push $r }", "& git push", `cd "C:\app\"; git push`,
		`& "C:\Program Files\Git\cmd\git.exe" push`, "Start-Process git -ArgumentList @('push','origin')",
		"if exist .git git push", "for %r in (a b) do @git push %r", "if not errorlevel 1 (git push) else (echo no)",
		`sh -c 'echo "; git push'`, `eval "fi git push"`, `pwsh -Command 'if ($?) {git push}'`, `cmd /c "if exist x git push"`,
		"if ($?) { git push; git push --dry-run }",
	}
	allowed := []string{
		`git status "`, "if ($?) { git status }", "if ($?) { Push-Location a; git pull }", "if exist push (git log)",
		`echo git push; sh -c 'echo "'`, "echo 'git push \xff'",
	}
	expect(t, []string{"git push"}, denied, allowed)
	expect(t, []string{"external"}, denied, allowed)
	expect(t, []string{"external", "!git push"},
		[]string{"if ($?) {git push --force}", "if ($?) {git push o +b}", "if ($?) {git push; git send-email}"}, []string{"if ($?) {git push}"})
	expect(t, []string{"rm -rf", "scripts/*", "curl --request=POST", " "},
		[]string{"if ($a) {rm x -fr}", "if ($a) {./scripts/x}", "if ($a) {curl --request=POST}"}, []string{"if ($a) {rm x; curl y}"})
}

func TestExternal(t *testing.T) {
	expect(t, []string{"external"}, []string{
		"gh pr merge 3 --squash", "gh -R a/b pr merge", "gh api -X PUT repos/a/b/pulls/1/merge", "npm --tag next publish", "pnpm -r publish",
		"terraform -chdir=x apply", "kubectl -n prod apply -f x", "kubectl apply --dry-run=none", "npx -y vercel@latest --prod", "pnpm dlx wrangler deploy",
		"python3 -m twine upload x", "uv run twine upload x", "cargo +nightly publish", "./mvnw -v; mvn clean deploy", "docker buildx build --push .",
		"git push --dry-run; git push", "npm publish --dry-run=false", "curl -d x https://hooks.slack.com/services/x",
	}, []string{
		"git push --dry-run", "git push -n", "npm publish --dry-run", "gh pr merge --help", "terraform apply -help", "kubectl apply --dry-run=client",
		"terraform plan", "gh pr view", "gh pr checks", "gh api graphql -f query=x", "npm test", "npm -g install publish", "yarn add semantic-release",
		"kubectl get deploy", "docker build .", "make test", "curl -X POST localhost:3000", "python3 mail.py", "pnpm test mail",
	})
	for _, pattern := range External() {
		if got, denied := Match([]string{"external"}, strings.ReplaceAll(pattern, "*", "x")); !denied {
			t.Errorf("%q does not match itself: %q", pattern, got)
		}
	}
}

func TestPatterns(t *testing.T) {
	expect(t, []string{"external", "!git push"},
		[]string{"git push -f", "git push -uf o b", "git push o b --force", "git push --force-with-lease=b", "git push o +b", "git push o :b",
			"git push --delete o b", "git push --mirror", "git push && gh pr merge"},
		[]string{"git push", "git -C d push -u origin HEAD:fix", "git push --follow-tags"})
	expect(t, []string{"git push", "!git push"}, []string{"git push", "git push --dry-run"}, nil)
	expect(t, []string{"none", "", " "}, nil, []string{"git push", "none"})
	expect(t, []string{"rm -rf"}, []string{"rm -rf x", "rm -fr x", "rm x -r -f"}, []string{"rm -r x", "rm x"})
	expect(t, []string{"curl -X POST"}, []string{"curl url -X POST"}, []string{"curl -X GET url"})
	expect(t, []string{"git push * main"}, []string{"git push origin main", "git push -u origin main"}, []string{"git push origin fix"})
	expect(t, []string{"./deploy.sh"}, []string{"./deploy.sh prod", "bash deploy.sh", "/x/deploy.sh"}, []string{"cat deploy.sh"})
	expect(t, []string{"scripts/*"}, []string{"./scripts/a"}, []string{"ls scripts/a"})
	expect(t, []string{"*deploy*"}, []string{"./deploy.sh", "npm run deploy:prod"}, []string{"echo deploy", "git commit -m 'fix deploy'"})
	expect(t, []string{"make release*", "sudo"}, []string{"make release-all", "sudo ls"}, []string{"make test"})
}

func FuzzMatch(f *testing.F) {
	f.Add("git * -f", "a=(b) $(c <<E\n`d`\nE\n) 2>&1 | sh -c \"$'e'\"")
	f.Fuzz(func(t *testing.T, pattern, line string) {
		Match([]string{pattern[:min(len(pattern), 20)], "external"}, line)
		if _, denied := Match([]string{"git push"}, "git push\n"+line); !denied {
			t.Error("what follows a command hid it")
		}
		if _, denied := Match([]string{"external"}, "echo '"+strings.ReplaceAll(line, "'", `'\''`)+"'"); denied {
			t.Error("quoted text was refused")
		}
	})
}
