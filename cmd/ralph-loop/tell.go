package main

import "errors"

const tellHelp = ""

func tell([]string) error { return errors.New("this command is not built yet") }
