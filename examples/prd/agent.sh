#!/bin/sh
# Stands in for a model: does the story in hand, and reports it.
cat >/dev/null
case $RALPH_ITEM in
US-001)
	echo 'echo "Hello, world"' >greet.sh
	echo "<done>US-001</done>"
	;;
US-002)
	cat >greet.sh <<'SCRIPT'
echo "Hello, ${1:-world}"
SCRIPT
	echo "<done>US-002</done>"
	echo "<promise>COMPLETE</promise>"
	;;
esac
