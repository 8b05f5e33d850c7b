//go:build wine

package wine

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// TestMain is also every agent, check and shell of the tests, by the name that it is copied to. Wine's own
// programs will not do: its findstr passes whatever it is given.
func TestMain(m *testing.M) {
	var err error
	switch strings.TrimSuffix(strings.ToLower(filepath.Base(os.Args[0])), ".exe") {
	case "tool", "beside-sh":
		err = tool(os.Args[1], os.Args[2:])
	case "sh":
		err = sh(os.Args[2])
	case "python":
		err = appendTo("python.txt", strings.Join(os.Args[1:], " "))
	default:
		os.Exit(m.Run())
	}
	if err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

const inShVariable = "IN_SH"

// sh knows only plain words. It marks the program that they start.
func sh(line string) error {
	words := strings.Fields(line)
	cmd := exec.Command(words[0], words[1:]...)
	cmd.Env, cmd.Stdin, cmd.Stdout = append(os.Environ(), inShVariable+"=1"), os.Stdin, os.Stdout
	return cmd.Run()
}

func tool(verb string, args []string) error {
	switch verb {
	case "has": // FILE TEXT is a check.
		if content, _ := os.ReadFile(args[0]); !strings.Contains(string(content), args[1]) {
			return fmt.Errorf("FAIL: %s lacks %s", args[0], args[1])
		}
		return nil
	case "agent": // FILE adds "work N" to the file on its Nth pass, keeps its prompt, and claims to be done.
		prompt, err := io.ReadAll(os.Stdin)
		done, _ := os.ReadFile(args[0])
		pass := strconv.Itoa(strings.Count(string(done), "\n") + 1)
		fmt.Print("Finished.\r\n<promise>DONE</promise>\r\n")
		return errors.Join(err, os.WriteFile("prompt"+pass+".txt", prompt, 0o644), appendTo(args[0], "work "+pass))
	case "host": // keeps its arguments, and answers as Claude Code does.
		fmt.Println(`{"type":"result","subtype":"success","session_id":"s","result":"<promise>DONE</promise>"}`)
		return appendTo("arguments.txt", strings.Join(args, "\n"))
	case "shell": // ROLE records the shell that started it, and answers as an agent and as a reviewer.
		shell := "cmd"
		if os.Getenv(inShVariable) != "" {
			shell = "sh"
		}
		fmt.Println(map[string]string{"agent": "<promise>DONE</promise>", "review": `{"verdict":"pass","findings":[]}`}[args[0]])
		return appendTo(filepath.Join(os.Getenv("USERPROFILE"), "shells.txt"), args[0]+" in "+shell)
	case "tree", "parent", "orphan":
		return grow(verb)
	}
	return errors.New("no such verb: " + verb)
}

// grow leaves two processes that ignore Ctrl+Break, and records their ids. The parent of the second has exited,
// and it has neither the console nor the group of the first.
func grow(role string) error {
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	if child := map[string]string{"tree": "parent", "parent": "orphan"}[role]; child != "" {
		const detachedProcess = 8
		cmd := exec.Command("tool", child)
		cmd.Stdout = os.Stdout
		cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: detachedProcess | syscall.CREATE_NEW_PROCESS_GROUP}
		if role == "parent" {
			return cmd.Start()
		}
		if err := cmd.Run(); err != nil {
			return err
		}
	}
	err := appendTo(role+".pid", strconv.Itoa(os.Getpid()))
	time.Sleep(3 * patience)
	return err
}

func appendTo(name, line string) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(line + "\n")
	return errors.Join(err, file.Close())
}
