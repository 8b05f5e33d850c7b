package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"ralph-loop/internal/text"
)

// maxDepth bounds the work on a file that nobody has approved. The deepest key, hosts.NAME.args, has three parts.
const maxDepth = 8

// key is a key of a TOML document, with the line that first names it, which the decoder does not say.
type key struct {
	name        string
	line, depth int
	value       any
	// members are a table's keys, in the order of their lines.
	members []*key
}

func (k *key) fault(cause, hint string) error { return text.Hint(text.ErrorAt(k.line, cause), hint) }

func (k *key) isTable() bool {
	_, is := k.value.(map[string]any)
	return is
}

// decodeTOML returns a document's keys.
func decodeTOML(content string) (_ []*key, err error) {
	top := &key{}
	var parser unstable.Parser
	parser.Reset([]byte(content))
	for table := top; parser.NextExpression(); {
		if n := parser.Expression(); n.Kind == unstable.KeyValue {
			_, err = table.add(content, n)
		} else {
			table, err = top.add(content, n)
		}
		if err != nil {
			return nil, err
		}
	}
	var document map[string]any
	if err := toml.Unmarshal([]byte(content), &document); err != nil {
		if located, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := located.Position()
			err = text.ErrorAt(line, strings.TrimPrefix(located.Error(), "toml: "))
		}
		return nil, text.Hint(err, `Write TOML, with each key once and text in straight quotes: verify = ["make test"]`)
	}
	top.fill(document)
	return top.members, nil
}

func (k *key) fill(value any) {
	k.value = value
	table, _ := value.(map[string]any)
	for _, member := range k.members {
		member.fill(table[member.name])
	}
}

// add records the key of a header or of a pair, and those in its value. It returns the key's last part.
func (k *key) add(content string, n *unstable.Node) (*key, error) {
	for parts := n.Key(); parts.Next() && k.depth <= maxDepth; {
		name := string(parts.Node().Data)
		i := slices.IndexFunc(k.members, func(member *key) bool { return member.name == name })
		if i < 0 {
			line := text.LineAt(content, int(parts.Node().Raw.Offset))
			i, k.members = len(k.members), append(k.members, &key{name: name, line: line, depth: k.depth + 1})
		}
		k = k.members[i]
	}
	if n.Kind == unstable.KeyValue {
		n = n.Value()
	}
	return k, k.addValue(content, n)
}

func (k *key) addValue(content string, value *unstable.Node) (err error) {
	if k.depth > maxDepth {
		return k.fault(fmt.Sprintf("keys, tables and lists are nested more than %d levels deep", maxDepth),
			"Remove that key: no setting is deeper than hosts.NAME.args")
	}
	for inner := value.Children(); err == nil && inner.Next(); {
		switch value.Kind {
		case unstable.InlineTable:
			_, err = k.add(content, inner.Node())
		case unstable.Array:
			err = (&key{line: k.line, depth: k.depth + 1}).addValue(content, inner.Node())
		}
	}
	return err
}
