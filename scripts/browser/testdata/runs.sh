#!/bin/sh
# Runs the ralph-loop on the PATH with scripted agents, and leaves each loop's page here as NAME.html.
# shellcheck disable=SC2016 # What is in single quotes is for the agents and the checks to expand.
set -eu
pages=$PWD
export HOME="$pages/home" XDG_STATE_HOME="$pages/home/state" XDG_CONFIG_HOME="$pages/home/config"
mkdir "$HOME"
git config --global user.name Ann
git config --global user.email ann@example.com

project() { mkdir "$1" && cd "$1" && git init -q -b main; }
commit() { git add -A && git commit -qm start; }
page() { ralph-loop report --html -o "$pages/$1.html"; }
# A loop that stops short exits with the status of its ending.
run() { ralph-loop run "$@" || echo "exit $?"; }
plan() {
	n=0
	for title; do
		n=$((n + 1))
		printf '{"id": "US-%d", "title": "%s", "passes": false}\n' $n "$title"
	done | paste -sd, - | sed 's/.*/{"description": "Add refunds to the shop", "userStories": [&]}/' >prd.json
}

# Twelve stories. The reviewer refuses the first try at US-2, and the last story breaks the check three times.
stories() {
	project stories
	plan "Store refunds" "Partial refunds" "Round totals" "Print a receipt" "Refund by card" "Refund by voucher" \
		"List refunds" "Search refunds" "Export refunds" "Limit refunds" "Audit refunds" "Email a receipt to the buyer"
	mkdir src tests
	echo 'for t in tests/*.sh; do sh "$t" || exit 1; done' >check.sh
	echo true >tests/shop.sh
	cat >../agent.sh <<-'END'
		echo "test -f src/$RALPH_ITEM && ! grep -q broken src/$RALPH_ITEM" >"tests/$RALPH_ITEM.sh"
		mkdir -p src
		case $RALPH_ITEM in
		US-2) if [ -f src/US-2 ]; then echo share; else echo hard-coded; fi >new && mv new src/US-2 ;;
		US-12) echo "broken mail" >>src/US-12 ;;
		*) echo works >"src/$RALPH_ITEM" ;;
		esac
		echo "<done>$RALPH_ITEM</done>"
	END
	cat >../review.sh <<-'END'
		cat >/dev/null
		grep -qs hard-coded src/US-2 || exec echo '{"verdict": "pass"}'
		echo '{"verdict": "fail", "findings": [{"file": "src/US-2", "problem": "The amount is hard-coded."}]}'
	END
	commit
	run --prd --branch ralph/refunds --verify "sh check.sh" --review-cmd "sh $pages/review.sh" --agent-cmd "sh $pages/agent.sh"
	page stories
}

scores() {
	project scores
	echo 50 >score
	commit
	echo 60 40 70 75 30 72 20 | tr ' ' '\n' >../scores.txt
	run "Raise the score" --score "cat score" --target-score 90 --rollback --max-iterations 7 \
		--agent-cmd "head -n 1 ../scores.txt >score; sed -i 1d ../scores.txt"
	page scores
}

diffs() {
	project diffs
	echo 'package a' >a_test.go
	echo 'a guide' >guide.txt
	printf '%0900d before\n' 0 >long.txt
	printf 'one\ntwo\n' >endings.txt
	commit
	cat >../edit.sh <<-'END'
		git mv a_test.go a_test.go.bak
		git mv guide.txt 案内.txt
		printf '%0900d after\n' 0 >long.txt
		printf 'one\r\ntwo\r\n' >endings.txt
		printf 'はい\343\200\200です 👩\342\200\215💻 a\342\200\215b\n' >words.txt
		printf '\0' >画像.bin
	END
	run "Tidy up" --branch tidy --verify "test -f guide.txt" --max-iterations 1 --agent-cmd "sh ../edit.sh"
	page diffs
}

workers() {
	project workers
	plan Body Lid Spout
	commit
	run --prd --parallel 2 --max-attempts 1 --verify "test ! -f US-3" \
		--agent-cmd 'sleep 1; echo part >"$RALPH_ITEM"; echo "<done>$RALPH_ITEM</done>"'
	page workers
}

# The agent takes the page of its own pass, and stays at work until it is cancelled.
cancelled() {
	project cancelled
	plan Body Lid
	commit
	run --prd --agent-cmd "ralph-loop report --html -o ../running.tmp && mv ../running.tmp ../running.html; sleep 60" &
	while [ ! -f ../running.html ] && kill -0 $!; do sleep 0.1; done
	ralph-loop cancel
	wait
	page cancelled
}

for loop in stories scores diffs workers cancelled; do
	$loop >"$loop.log" 2>&1 &
done
wait
tail -n 20 ./*.log
