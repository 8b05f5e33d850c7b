//go:build !windows

package report

import "os"

func acceptsEscapes(*os.File) bool { return true }
