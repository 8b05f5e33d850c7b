package main

import "errors"

const diffHelp = ""

func showDiff([]string) error { return errors.New("this command is not built yet") }
