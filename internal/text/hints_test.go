package text

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

// TestHintsHaveOneForm fails on an error of the module's that has its hint written into the message.
func TestHintsHaveOneForm(t *testing.T) {
	root, files := filepath.Join("..", ".."), token.NewFileSet()
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case path == filepath.Join(root, "scripts"), path != root && entry.IsDir() && entry.Name()[0] == '.':
			return fs.SkipDir
		case filepath.Ext(path) != ".go", strings.HasSuffix(path, "_test.go"):
			return nil
		case path == filepath.Join(root, "internal", "text", "errors.go"):
			// Hint itself puts the line break in.
			return nil
		}
		file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		for node := range ast.Preorder(file) {
			if call, ok := node.(*ast.CallExpr); ok && makesError(call) && hasLineBreak(call.Args[0]) {
				t.Errorf("%s: give the hint with text.Error or text.Hint", files.Position(call.Pos()))
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func makesError(call *ast.CallExpr) bool {
	name := types.ExprString(call.Fun)
	return name == "errors.New" || name == "fmt.Errorf"
}

// hasLineBreak looks at a literal, or at those that are joined with +.
func hasLineBreak(message ast.Expr) bool {
	switch message := ast.Unparen(message).(type) {
	case *ast.BinaryExpr:
		return hasLineBreak(message.X) || hasLineBreak(message.Y)
	case *ast.BasicLit:
		text, _ := strconv.Unquote(message.Value)
		return strings.Contains(text, "\n")
	}
	return false
}
