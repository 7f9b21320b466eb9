# Bash completion for gputarget. The binary knows the words; this only hands them over.

_gputarget() {
    # Bash also splits at = : < >, so the words are taken from the line itself.
    local line=${COMP_LINE:0:COMP_POINT} current=$2
    local -a words
    read -ra words <<<"${line//[\'\"\\]/}"
    [[ $line == *[[:space:]] ]] && words+=('')

    mapfile -t COMPREPLY < <("$1" __complete "${words[@]:1}" 2>/dev/null)
    if [[ ${COMPREPLY[0]-} == :path ]]; then
        compopt -o default 2>/dev/null
        COMPREPLY=()
        return
    fi
    [[ ${COMPREPLY[0]-} == *[=:] ]] && compopt -o nospace 2>/dev/null

    # Bash replaces only the part after the last of those characters.
    local word=${words[${#words[@]} - 1]}
    COMPREPLY=("${COMPREPLY[@]#"${word%"$current"}"}")
}

complete -F _gputarget gputarget
