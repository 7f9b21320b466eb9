# Fish completion for gputarget. The binary knows the words; this only hands them over.

function __gputarget_complete
    set -l words (commandline --tokenize --cut-at-cursor --current-process)
    set -l current (commandline --current-token --cut-at-cursor | string replace --all --regex '[\'"\\\\]' '')
    set -l found ($words[1] __complete $words[2..-1] "$current" 2>/dev/null)
    if test "$found[1]" = :path
        __fish_complete_path (string replace --regex -- '^--[a-z]*=' '' "$current")
    else
        string join -- \n $found
    end
end

complete --command gputarget --no-files --arguments '(__gputarget_complete)'
