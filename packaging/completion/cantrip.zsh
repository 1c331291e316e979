#compdef cantrip
# Completion of `cantrip` for zsh.

local -a subcommands specs
subcommands=(
    # @LIST@
)

if (( CURRENT == 2 )) && [[ $PREFIX == -* ]]; then
    _arguments '--help[list the commands]' '--version[print the version]'
    return
elif (( CURRENT == 2 )) || [[ $CURRENT == 3 && $words[2] == help ]]; then
    (( CURRENT == 3 )) || subcommands+=('help:Describe a command')
    _describe -t commands command subcommands
    return
fi

case $words[2] in
# @DETAILS@
*) return 1 ;;
esac

local curcontext=${curcontext%:*:*}:cantrip-$words[2]:
shift words
(( CURRENT-- ))
_arguments -S '--help[list the options]' $specs
