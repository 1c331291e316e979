# Completion of `cantrip` for fish.

function __cantrip_wants_command
    set -l words (commandline -opc)
    contains -- "$words[2..-1]" '' help
end

function __cantrip_is_after --argument-names name
    set -l words (commandline -opc)
    test "$words[2]" = "$name"
end

# Folders, and files with one of these extensions. For a command that it does not know, fish completes any path.
function __cantrip_files --argument-names extensions
    set -l typed (commandline -ct | string replace -r -- '^-[^=]*=' '')
    set -l pattern '(/|\.('$extensions'))$'
    test -n "$extensions"; or set pattern .
    complete -C "__cantrip_unknown $typed" | string replace -fir -- $pattern '$0'
end

complete -c cantrip -f
complete -c cantrip -l help -d 'Describe it'
complete -c cantrip -n '__cantrip_is_after ""' -l version -d 'Print the version'
complete -c cantrip -n '__cantrip_is_after ""' -a help -d 'Describe a command'
# @LIST@
# @DETAILS@
