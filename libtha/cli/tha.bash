# bash completion for tha, which knows its own commands, options and values.
# shellcheck shell=bash

_tha() {
    mapfile -t COMPREPLY < <("${1/#\~/$HOME}" --complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}

complete -o bashdefault -o default -F _tha tha
