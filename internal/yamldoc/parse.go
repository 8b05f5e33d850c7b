package yamldoc

import (
	"errors"
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"

	"ralph-loop/internal/jsondoc"
	"ralph-loop/internal/text"
)

// Limits on a document, far above real use. The YAML parser has none of its own.
const (
	MaxSize  = 256 << 10
	maxDepth = 100
	// The parser copies all the keys above a value into it, and its time grows with the square of a mapping's keys.
	maxPath = 1 << 10
	maxKeys = 10_000
	// maxWeight bounds the text that aliases can multiply a document into.
	maxWeight = 16 * MaxSize
)

// Parse reads YAML, or JSON with comments, as one tree. Only the library's parser is linked: its decoder
// would add half a megabyte, and would turn 0.90 into a float.
func Parse(content string) (root *Node, err error) {
	if len(content) > MaxSize {
		return nil, text.ErrorAtf(1, "YAML may have %d KB at most; keep a long list in a JSON file", MaxSize>>10)
	}
	if doc, err := jsondoc.Parse([]byte(content)); err == nil {
		content = strings.Repeat("\n", doc.Root().Line()-1) + strings.ReplaceAll(doc.Root().Raw(), "\t", " ")
	}
	defer func() {
		if recover() != nil {
			root, err = nil, text.ErrorAtf(1, "the plan is not valid YAML")
		}
	}()
	tokens := lexer.Tokenize(content)
	if err := checkLimits(tokens); err != nil {
		return nil, err
	}
	file, err := parser.Parse(tokens, 0, parser.AllowDuplicateMapKey())
	if err != nil {
		return nil, syntaxError(err)
	}
	c := converter{anchors: map[string]*Node{}}
	for _, doc := range file.Docs {
		if _, directive := doc.Body.(*ast.DirectiveNode); doc.Body == nil || directive {
			continue
		}
		converted, err := c.convert(doc.Body)
		switch {
		case err != nil:
			return nil, err
		case root == nil:
			root = converted
		case !converted.Empty():
			return nil, converted.Fault("a second YAML document starts here; a file holds one plan")
		}
	}
	return root, nil
}

func syntaxError(err error) error {
	var placed interface {
		GetToken() *token.Token
		GetMessage() string
	}
	if errors.As(err, &placed) && placed.GetToken() != nil {
		const advice = "indent with spaces, and quote text that has a colon or starts with a symbol"
		return text.ErrorAtf(placed.GetToken().Position.Line, "not valid YAML: %s; %s", placed.GetMessage(), advice)
	}
	return text.ErrorAtf(1, "not valid YAML: %v", err)
}

type converter struct{ anchors map[string]*Node }

func (c converter) convert(from ast.Node) (*Node, error) {
	n := &Node{Line: from.GetToken().Position.Line, Column: from.GetToken().Position.Column, weight: 1}
	var err error
	switch from := from.(type) {
	case *ast.NullNode, *ast.CommentGroupNode:
	case *ast.MappingNode:
		n.flow = from.IsFlowStyle
		for _, pair := range from.Values {
			if err = c.addPair(n, pair); err != nil {
				break
			}
		}
	case *ast.MappingValueNode:
		err = c.addPair(n, from)
	case *ast.SequenceNode:
		for _, value := range from.Values {
			item, err := c.convert(value)
			if err != nil {
				return nil, err
			}
			n.weight += item.weight
			if !item.Empty() {
				n.Items = append(n.Items, item)
			}
		}
	case *ast.AnchorNode:
		n, err = c.convert(from.Value)
		c.anchors[from.Name.GetToken().Value] = n
	case *ast.AliasNode:
		anchored := c.anchors[from.Value.GetToken().Value]
		if anchored == nil {
			return nil, n.Fault("YAML reads a leading * as an alias, and there is no such anchor; " +
				"put the text in quotes")
		}
		*n = *anchored
	case *ast.TagNode:
		// Dropping the "!" of "! grep TODO" would reverse the check.
		if !strings.HasPrefix(from.Start.Value, "!!") {
			return nil, n.Fault("YAML reads a leading ! as a tag; put the text in quotes")
		}
		return c.convert(from.Value)
	case *ast.LiteralNode:
		n.Text = strings.TrimSpace(from.Value.Value)
	case *ast.StringNode:
		n.Text = strings.TrimSpace(from.Value)
	default:
		n.Text, n.Bare = from.GetToken().Value, true
	}
	if err != nil {
		return nil, err
	}
	n.weight += len(n.Text)
	if n.weight > maxWeight {
		return nil, n.Fault("the plan's aliases make it too large")
	}
	return n, nil
}

func (c converter) addPair(mapping *Node, pair *ast.MappingValueNode) error {
	key, err := c.convert(pair.Key)
	if err != nil {
		return err
	}
	value, err := c.convert(pair.Value)
	if err != nil {
		return err
	}
	mapping.weight += key.weight + value.weight
	if pair.Key.IsMergeKey() {
		for _, merged := range value.List() {
			mapping.merged = append(append(mapping.merged, merged.Pairs...), merged.merged...)
		}
		return nil
	}
	named := *value
	named.Key, named.Line, named.Column = key.Text, key.Line, key.Column
	mapping.Pairs = append(mapping.Pairs, &named)
	return nil
}
