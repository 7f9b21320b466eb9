# Usage: zsh type_with_tab.zsh SHELL_COMMAND SET_UP <LINES
# Types each line into that shell on a terminal, presses Tab, and adds the result to ./completed.
zmodload zsh/zpty
zpty shell "TERM=dumb $1"

# The quotes keep the marker's echo from matching.
await() {
    zpty -w shell "echo 'RE''ADY'"
    zpty -r -m shell reply '*READY*'
}

zpty -w shell "$2"
await
while read -r line; do
    # Ctrl-A goes to the start of the line, to put `echo` in front.
    zpty -w shell "$line"$'\t\001'"echo >>completed "
    await
done
zpty -d shell
