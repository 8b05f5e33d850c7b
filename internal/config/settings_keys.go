package config

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"ralph-loop/internal/text"
)

// maxDepth bounds the work on a file that nobody has approved. The deepest key, hosts.NAME.args, has three parts.
const maxDepth = 8

// key is a key of a TOML document, with its line. A table has members in place of a value.
type key struct {
	name    string
	line    int
	value   any
	isTable bool
	members []key
}

func (k key) fault(cause, hint string) error { return text.Hint(text.ErrorAt(k.line, cause), hint) }

// decodeTOML returns a document's keys, in the order of their lines.
func decodeTOML(content string) ([]key, error) {
	top, err := locate(content)
	if err != nil {
		return nil, err
	}
	var document map[string]any
	if err := toml.Unmarshal([]byte(content), &document); err != nil {
		if located, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := located.Position()
			err = text.ErrorAt(line, strings.TrimPrefix(located.Error(), "toml: "))
		}
		return nil, text.Hint(err, `Write TOML, with each key once and text in straight quotes: verify = ["make test"]`)
	}
	return keysOf(document, top), nil
}

func keysOf(table map[string]any, at *place) (keys []key) {
	for _, name := range slices.Sorted(maps.Keys(table)) {
		k := key{name: name, line: at.members[name].line, value: table[name]}
		if members, isTable := k.value.(map[string]any); isTable {
			k.isTable, k.members = true, keysOf(members, at.members[name])
		}
		keys = append(keys, k)
	}
	slices.SortStableFunc(keys, func(a, b key) int { return a.line - b.line })
	return keys
}

// place is where a key is first named, which the decoder does not say.
type place struct {
	line, depth int
	members     map[string]*place
}

// locate finds the place of each key, up to the first fault of syntax.
func locate(content string) (top *place, err error) {
	top = &place{members: map[string]*place{}}
	var parser unstable.Parser
	parser.Reset([]byte(content))
	for table := top; err == nil && parser.NextExpression(); {
		if n := parser.Expression(); n.Kind == unstable.KeyValue {
			_, err = table.add(content, n)
		} else {
			table, err = top.add(content, n)
		}
	}
	return top, err
}

// add records the key of a header or of a pair, and those in its value. It returns the place of the key's last part.
func (p *place) add(content string, n *unstable.Node) (*place, error) {
	for parts := n.Key(); parts.Next() && p.depth <= maxDepth; {
		name := string(parts.Node().Data)
		if p.members[name] == nil {
			line := text.LineAt(content, int(parts.Node().Raw.Offset))
			p.members[name] = &place{line, p.depth + 1, map[string]*place{}}
		}
		p = p.members[name]
	}
	if n.Kind == unstable.KeyValue {
		return p, p.addValue(content, n.Value())
	}
	return p, p.checkDepth()
}

func (p *place) addValue(content string, value *unstable.Node) error {
	err := p.checkDepth()
	for inner := value.Children(); err == nil && inner.Next(); {
		if value.Kind == unstable.InlineTable {
			_, err = p.add(content, inner.Node())
		} else {
			item := place{p.line, p.depth + 1, map[string]*place{}}
			err = item.addValue(content, inner.Node())
		}
	}
	return err
}

func (p *place) checkDepth() error {
	if p.depth <= maxDepth {
		return nil
	}
	cause := fmt.Sprintf("keys, tables and lists are nested more than %d levels deep", maxDepth)
	return text.Hint(text.ErrorAt(p.line, cause), "Remove that key: no setting is deeper than hosts.NAME.args")
}
