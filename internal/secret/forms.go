package secret

import (
	"strings"

	"ralph-loop/internal/text"
)

// token has the well-known forms, which their issuers chose so that they can be recognised.
var token = text.Pattern(`\b(?:` + strings.Join([]string{
	`gh[pousr]_[A-Za-z0-9]{20,}`, `github_pat_\w{20,}`, `glpat-[\w-]{20,}`, // GitHub, GitLab
	`sk-(?:ant|proj|svcacct|admin|or)-[\w-]{20,}`, `sk-[A-Za-z0-9]{32,}`, `hf_[A-Za-z0-9]{30,}`, // model providers
	`[sr]k_(?:live|test)_[A-Za-z0-9]{16,}`, `whsec_[A-Za-z0-9]{24,}`, // Stripe
	`(?:AKIA|ASIA)[A-Z0-9]{16}\b`, `AIza[\w-]{35}`, `ya29\.[\w-]{20,}`, `dop_v1_[a-f0-9]{64}`, // clouds
	`xox[abeprs]-[\w-]{20,}`, `hooks\.slack\.com/services/[\w/]{30,}`, `SG\.[\w-]{22}\.[\w-]{43}`, // Slack, SendGrid
	`npm_[A-Za-z0-9]{30,}`, `pypi-AgE[\w-]{50,}`, // registries
	`eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{10,}`, // JSON Web Tokens
}, "|") + `)`)

// privateKey is a PEM block, on lines of its own or in a string. Code that only names the header has no key.
var privateKey = text.Pattern(`(?m)` + keyHeader +
	`(?:(?:\s|\\[rn])+(?:[\w-]+: .*\s+)*[\w+/=]{16,}(?:[\w+/=\s]|\\[rn])*` +
	`(?:-----END [A-Z ]+-----)?)|^` + keyHeader + `\s*\z|^PuTTY-User-Key-File-\d.*|AGE-SECRET-KEY-1[A-Z0-9]{50,}`)

const keyHeader = `-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----`

// inPassing finds the secrets that only their place gives away: in an address, a header or an option. Examples are
// written in the same way, so these are hidden from text but keep no file out of a commit.
var inPassing = text.Pattern(`(?i)://[^\s:/@]*:([^\s@/]+)@|\bauthorization: *(?:bearer|basic|token) +([\w.~+/=-]+)`)

var placeholder = text.Pattern(`(?i)^[$<{%]|xxxx|abcdefgh|example|your[_-]|\*\*\*`)

// loginFile has the names of the files in which tools keep a login, and login finds one there.
var (
	loginFile = text.Pattern(`(^|/)(\.npmrc|\.yarnrc(\.yml)?|\.pypirc|[._]netrc|\.git-credentials|\.dockercfg|` +
		`\.s3cfg|\.envrc|\.my\.cnf|auth\.json|credentials|(credentials|secrets?)\.(json|ya?ml|toml)|` +
		`.*\.tfvars|\.docker/config\.json|\.kube/config|.*kubeconfig.*)$`)
	login = text.Pattern(`(?im)^[^#;\n]*?(?:(?:token|password|secret|_auth|"auth|_key|key-data)"?[ \t]*[=:]|` +
		`(?:^|\s)password[ \t])[ \t]*["']?([^\s"',]+)|://[^\s:/@]*:([^\s@/]+)@`)
)

// keyFile has the names of the files that hold nothing but a key or a password, in no form that shows it.
var keyFile = text.Pattern(`\.(p12|pfx|jks|keystore)$|^(\.pgpass|master\.key)$`)

// formsIn lists the tokens and the private keys in a text.
func formsIn(words string) (found []string) {
	for _, value := range token().FindAllString(words, -1) {
		if !placeholder().MatchString(value) {
			found = append(found, value)
		}
	}
	return append(found, privateKey().FindAllString(words, -1)...)
}

// captured joins a match's groups, of which one has matched.
func captured(match []string) string { return strings.Join(match[1:], "") }
