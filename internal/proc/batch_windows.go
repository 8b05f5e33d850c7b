package proc

import (
	"errors"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
)

// wrapBatchFile has cmd.exe start a batch file, which is what npm installs a program as. Windows would do that by
// itself, but with Go's quoting, in which cmd.exe splits a path at a space and takes & or | for its own.
func wrapBatchFile(cmd *exec.Cmd) {
	if extension := strings.ToLower(filepath.Ext(cmd.Path)); extension != ".cmd" && extension != ".bat" {
		return
	}
	words := []string{`"` + cmd.Path + `"`}
	for _, argument := range cmd.Args[1:] {
		words = append(words, batchWord(argument))
	}
	line := strings.Join(words, " ")
	if strings.ContainsAny(line, "\r\n") {
		cmd.Err = errors.New(cmd.Path + " is a batch file, which cannot be given an argument with a line break")
		return
	}
	shell := shellCommand(Cmd, line)
	cmd.Path, cmd.Err, cmd.SysProcAttr = shell.Path, errors.Join(cmd.Err, shell.Err), shell.SysProcAttr
}

// batchWord quotes an argument so that cmd.exe leaves it alone, and the C runtime behind it reads it back.
func batchWord(argument string) string {
	if !strings.ContainsAny(argument, "%!^&|<>()") && strings.Count(argument, `"`)%2 == 0 {
		// More programs understand this form.
		return syscall.EscapeArg(argument)
	}
	var word strings.Builder
	backslashes := 0
	for _, char := range argument {
		switch char {
		case '"':
			// A doubled quote keeps cmd.exe inside the string, where \" would not.
			word.WriteString(strings.Repeat(`\`, backslashes) + `"`)
		case '%':
			// No escape works on a command line, but this empty part of a variable breaks up any name.
			word.WriteString("%%cd:~,")
		}
		if backslashes++; char != '\\' {
			backslashes = 0
		}
		word.WriteRune(char)
	}
	return `"` + word.String() + strings.Repeat(`\`, backslashes) + `"`
}
