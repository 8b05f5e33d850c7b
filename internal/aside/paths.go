package aside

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

// addAliases adds a path of the work tree's top, as it is and from the home folder.
func (c *Copy) addAliases(top string) {
	c.aliases = append(c.aliases, alias{top, c.to})
	from, to := fromHome(top), c.to
	if from == "" {
		// The repository may be the home folder, most of which is not copied.
		from, to = fromHome(filepath.Join(top, c.repo.prefix)), c.Dir
	}
	if from == "" {
		return
	}
	for home := range strings.FieldsSeq(homeSpellings) {
		a := alias{home + from, filepath.ToSlash(to)}
		if rest := fromHome(to); rest != "" {
			// Spelled out, a home folder with a space in it would become two words.
			a.to = home + rest
		}
		// What would need quotes is left for LeadsBack to find.
		if strings.ContainsAny(strings.TrimPrefix(a.to, home), needQuotes) && !strings.ContainsAny(from, needQuotes) {
			return
		}
		c.aliases = append(c.aliases, a)
	}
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
func (c *Copy) LeadsBack(text string) bool {
	root := filepath.Join(c.from, c.repo.prefix)
	return slices.ContainsFunc(slices.Concat(shell.Invocations(text)...), func(word string) bool {
		if word = ExpandHome(word); !filepath.IsAbs(word) || disk.Within(c.to, word) {
			return false
		}
		word = disk.RealPath(word)
		return disk.Within(root, word) && !disk.Within(c.to, word)
	})
}

// Relocate replaces the project's path in a text, absolute or from the home folder, with the copy's.
func (c *Copy) Relocate(text string) string {
	var moved strings.Builder
	for at := 0; at < len(text); {
		i := slices.IndexFunc(c.aliases, func(a alias) bool { return namesAt(text, at, a.from) })
		if i < 0 || namesAt(text, at, c.aliases[i].to) {
			moved.WriteByte(text[at])
			at++
			continue
		}
		moved.WriteString(c.aliases[i].to)
		at += len(c.aliases[i].from)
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
