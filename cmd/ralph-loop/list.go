package main

import "errors"

const listHelp = ""

func listAll([]string) error { return errors.New("this command is not built yet") }
