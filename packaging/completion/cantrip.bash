# shellcheck shell=bash
# Completion of `cantrip` for bash.

# Prints what may follow `COMMAND` or `COMMAND OPTION`: text, words, files or folders, then the words or the extensions.
_cantrip_takes() {
    case $1 in
    # @DETAILS@
    help) echo 'words @LIST@' ;;
    *) return 1 ;;
    esac
}

_cantrip() {
    local typed=$2 command=${COMP_WORDS[1]} before=${COMP_WORDS[COMP_CWORD - 1]} takes kind list match
    # bash splits --format=json into three words.
    if [ "${COMP_WORDS[COMP_CWORD]}" != = ] && [ "$before" = = ]; then before=${COMP_WORDS[COMP_CWORD - 2]}; fi

    if [ "$COMP_CWORD" = 1 ]; then
        takes="$(_cantrip_takes help) help --help --version"
    elif [[ $before == -* ]] && takes=$(_cantrip_takes "$command $before"); then
        :
    elif [[ $typed == -* ]]; then
        takes=$(_cantrip_takes "$command options")
    else
        takes=$(_cantrip_takes "$command")
    fi

    COMPREPLY=()
    IFS=' ' read -r kind list <<<"$takes"
    case $kind in files | folders) compopt -o filenames 2>/dev/null ;; esac
    while IFS= read -r match; do
        COMPREPLY+=("$match")
    done < <(
        case $kind:$list in
        words:*) IFS=' ' compgen -W "$list" -- "$typed" ;;
        folders:*) compgen -d -- "$typed" ;;
        files:) compgen -f -- "$typed" ;;
        files:*) compgen -d -- "$typed"; compgen -f -- "$typed" | command grep -iE "\\.(${list// /|})\$" ;;
        esac
    )
}

complete -F _cantrip cantrip
