package fork

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ralph-loop/internal/disk"
	"ralph-loop/internal/shell"
)

// homeSpellings are how shells and make name the home folder.
const homeSpellings = `~ $HOME ${HOME} "$HOME" "${HOME}" $(HOME) $$HOME $${HOME}`

const needQuotes = " \t\n\"'`$&|;<>()*?[\\"

// alias is a spelling of a folder of the user's, and that of its place in the copy.
type alias struct{ from, to string }

// addAliases adds a path of the work tree's top.
func (f *Fork) addAliases(top string) {
	f.aliases = append(f.aliases, aliasesOf(top, f.Top)...)
	if fromHome(top) == "" && f.prefix != "" {
		// The repository may be the home folder, most of which is not copied.
		f.aliases = append(f.aliases, aliasesOf(filepath.Join(top, f.prefix), f.Dir)...)
	}
}

// aliasesOf spells a folder as it is, and from the home folder.
func aliasesOf(folder, to string) []alias {
	aliases, from := []alias{{folder, to}}, fromHome(folder)
	if from == "" {
		return aliases
	}
	for home := range strings.FieldsSeq(homeSpellings) {
		a := alias{home + from, filepath.ToSlash(to)}
		if rest := fromHome(to); rest != "" {
			// Spelled out, a home folder with a space in it would become two words.
			a.to = home + rest
		}
		// What would need quotes is left for LeadsBack to find.
		if strings.ContainsAny(strings.TrimPrefix(a.to, home), needQuotes) && !strings.ContainsAny(from, needQuotes) {
			break
		}
		aliases = append(aliases, a)
	}
	return aliases
}

// fromHome returns what follows the home folder in a path below it, as "/app", and nothing for any other.
func fromHome(path string) string {
	home, _ := os.UserHomeDir()
	for _, home := range []string{home, disk.RealPath(home)} {
		if rest, inside := disk.Below(home, path); inside && rest != "." {
			return "/" + filepath.ToSlash(rest)
		}
	}
	return ""
}

// ExpandHome spells out the home folder at the start of a word.
func ExpandHome(word string) string {
	first, _, _ := strings.Cut(word, "/")
	if home, err := os.UserHomeDir(); err == nil && shell.Among(first, homeSpellings) {
		return home + word[len(first):]
	}
	return word
}

// LeadsBack reports shell text with a word for the user's project, be it through quotes or a link.
func (f *Fork) LeadsBack(text string) bool {
	return slices.ContainsFunc(slices.Concat(shell.Invocations(text)...), func(word string) bool {
		return f.isBack(ExpandHome(word))
	})
}

func (f *Fork) isBack(path string) bool {
	if !filepath.IsAbs(path) || disk.Within(f.Top, path) {
		return false
	}
	path = disk.RealPath(path)
	return !disk.Within(f.Top, path) && slices.ContainsFunc(f.sources, func(top string) bool {
		return disk.Within(filepath.Join(top, f.prefix), path)
	})
}

// LinkBack returns a tracked link that leads to the user's project from any worktree, or "".
func (f *Fork) LinkBack() string {
	tracked, _ := index(f.From)
	for _, e := range tracked {
		if e.mode != linkMode {
			continue
		}
		if target, _ := os.Readlink(filepath.Join(f.From, e.name)); f.isBack(target) {
			return e.name
		}
	}
	return ""
}

// linkTarget makes a link lead to the fork's version of what it led to in the checkout, and else to the same place.
func (f *Fork) linkTarget(source, target string) string {
	full := disk.Resolve(filepath.Dir(source), target)
	if !filepath.IsAbs(target) && disk.Within(f.From, full) {
		return target
	}
	if full = f.Relocate(full); f.isBack(full) {
		// It comes back through another link, as those of `npm link` do.
		return f.Relocate(disk.RealPath(full))
	}
	return full
}

// Relocate replaces the project's path in a text, absolute or from the home folder, with the copy's.
func (f *Fork) Relocate(text string) string {
	var moved strings.Builder
	for at := 0; at < len(text); {
		i := slices.IndexFunc(f.aliases, func(a alias) bool { return namesAt(text, at, a.from) })
		// A fork may lie in the checkout.
		if i < 0 || len(f.aliases[i].to) > len(f.aliases[i].from) && namesAt(text, at, f.aliases[i].to) {
			moved.WriteByte(text[at])
			at++
			continue
		}
		moved.WriteString(f.aliases[i].to)
		at += len(f.aliases[i].from)
	}
	return moved.String()
}

// namesAt reports whether a path starts with folder at an offset: /app is not in /apple, /srv/app or ~/app.
func namesAt(text string, at int, folder string) bool {
	if !strings.HasPrefix(text[at:], folder) {
		return false
	}
	for home := range strings.FieldsSeq(homeSpellings) {
		if strings.HasSuffix(text[:at], home) {
			return false
		}
	}
	end, afterFlag := at+len(folder), shell.Among(text[max(0, at-2):at], "-I -L -C")
	return (at == 0 || !inName(text[at-1]) || afterFlag) && (end == len(text) || !inName(text[end]))
}

func inName(b byte) bool {
	return b >= 0x80 || b >= '0' && b <= '9' || b|0x20 >= 'a' && b|0x20 <= 'z' || b == '.' || b == '-' || b == '_'
}
