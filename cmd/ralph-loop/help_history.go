package main

const logHelp = `Lists each pass of this loop, or of an earlier one (see ralph-loop report --list).

  --json   the journal's records, one on each line

Examples:
  ralph-loop log
  ralph-loop log --json | jq .decision`

const reportHelp = `Prints the report of this loop as Markdown. LOOP picks an earlier one: its id, or "previous".

  --html      one self-contained page instead
  -o FILE     save it
  --list      list this project's loops

Examples:
  ralph-loop report
  ralph-loop report previous --html -o report.html`

const rollbackHelp = `Restores the files as they were after PASS. 0 is the start, and the default is the last pass
whose files differ from yours. It saves the present files first, and prints the command that
brings them back.
Commits are undone by a new commit, never by rewriting history.

Examples:
  ralph-loop rollback
  ralph-loop rollback 0`
