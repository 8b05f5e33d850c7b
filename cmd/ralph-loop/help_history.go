package main

const logHelp = `Lists each pass of this loop, or of an earlier one (see ralph-loop report --list).
With PASS, it shows that pass alone, with its whole prompt and reply.

  --json   the journal's records, one on each line

Examples:
  ralph-loop log
  ralph-loop log 3
  ralph-loop log --json | jq .decision`

const diffHelp = `Shows what one pass or one item changed, or else the whole loop. Your own changes from before
the start are left out. A number is a pass; '#3' is the item whose id is 3, or else the third.
Through a pipe, it is a patch for git apply.

  --stat   only the files, and how much each changed

Examples:
  ralph-loop diff --stat
  ralph-loop diff US-003
  ralph-loop diff 4 > pass-4.patch`

const reportHelp = `Prints the report of this loop as Markdown. LOOP picks an earlier one: its id, or "previous".

  --html      one self-contained page instead, with the diffs
  --pr        the text of a pull request instead
  -o FILE     save it
  --list      list this project's loops

Examples:
  ralph-loop report
  ralph-loop report previous --html -o report.html
  ralph-loop report --pr | gh pr create --title "Add refunds" --body-file -`

const rollbackHelp = `Restores the files as they were after PASS. 0 is the start, and the default is the last pass
whose files differ from yours. It saves the present files first, and prints the command that
brings them back.
Commits are undone by a new commit, never by rewriting history.

  --item ID   undo that item alone, and open it again. Later items and your own edits stay;
              if they conflict with it, nothing changes

Examples:
  ralph-loop rollback
  ralph-loop rollback 0
  ralph-loop rollback --item US-003`
