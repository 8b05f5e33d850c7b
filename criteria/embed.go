// Package criteria holds the built-in criteria sets.
package criteria

import "embed"

// Files has one NAME.criteria.md for each set.
//
//go:embed *.criteria.md
var Files embed.FS
