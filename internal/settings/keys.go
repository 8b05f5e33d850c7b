package settings

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"ralph-loop/internal/text"
)

// key is a key of a TOML document, with its line. A table has members in place of a value.
type key struct {
	name    string
	line    int
	value   any
	isTable bool
	members []key
}

func (k key) fault(cause, hint string) error { return text.Hint(text.ErrorAt(k.line, cause), hint) }

// decode returns a document's keys, in the order of their lines.
func decode(content string) ([]key, error) {
	var document map[string]any
	if err := toml.Unmarshal([]byte(content), &document); err != nil {
		if located, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := located.Position()
			err = text.ErrorAt(line, strings.TrimPrefix(located.Error(), "toml: "))
		}
		return nil, text.Hint(err, `Write TOML, with each key once and text in straight quotes: verify = ["make test"]`)
	}
	return keysOf(document, "", linesOfKeys(content)), nil
}

func keysOf(table map[string]any, path string, lines map[string]int) (keys []key) {
	for _, name := range slices.Sorted(maps.Keys(table)) {
		k := key{name: name, line: lines[path+"\n"+name], value: table[name]}
		if members, isTable := k.value.(map[string]any); isTable {
			k.isTable, k.members = true, keysOf(members, path+"\n"+name, lines)
		}
		keys = append(keys, k)
	}
	slices.SortStableFunc(keys, func(a, b key) int { return a.line - b.line })
	return keys
}

// linesOfKeys finds where each path is first named, which the decoder does not say. A newline leads each part.
func linesOfKeys(content string) map[string]int {
	lines := map[string]int{}
	var visit func(path string, n *unstable.Node) string
	visit = func(path string, n *unstable.Node) string {
		for parts := n.Key(); parts.Next(); {
			path += "\n" + string(parts.Node().Data)
			lines[path] = cmp.Or(lines[path], text.LineAt(content, int(parts.Node().Raw.Offset)))
		}
		if n.Kind == unstable.KeyValue && n.Value().Kind == unstable.InlineTable {
			for members := n.Value().Children(); members.Next(); {
				visit(path, members.Node())
			}
		}
		return path
	}
	var parser unstable.Parser
	parser.Reset([]byte(content))
	for table := ""; parser.NextExpression(); {
		if n := parser.Expression(); n.Kind == unstable.KeyValue {
			visit(table, n)
		} else {
			table = visit("", n)
		}
	}
	return lines
}
