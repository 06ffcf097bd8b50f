# Completion for jrxe. In bash, source this file; in zsh, run "autoload -U bashcompinit && bashcompinit" first.
# The words come from the command's own help, so they cannot fall behind it.
_jrxe() {
  local word=${COMP_WORDS[COMP_CWORD]} jrxe=${COMP_WORDS[0]/#\~/$HOME} choices
  if ((COMP_CWORD == 1)); then
    choices="--help --version $("$jrxe" --help 2>/dev/null | sed -n 's/^  \([a-z_]\{1,\}\) .*/\1/p')"
  elif [[ $word == -* ]]; then
    choices=$("$jrxe" "${COMP_WORDS[1]}" --help 2>/dev/null |
      grep -oE '^ {2,6}(-[[:alnum:]], )?--?[[:alnum:]][[:alnum:]_-]*' | tr , ' ')
  elif [[ ${COMP_WORDS[1]} == daemon && $COMP_CWORD == 2 ]]; then
    choices=$("$jrxe" daemon --help 2>/dev/null | sed -n 's/^\(Usage:\)\{0,1\} *jrxe daemon \([a-z-]*\)$/\2/p')
  elif [[ ${COMP_WORDS[1]} == run ]]; then
    # Bash makes a word of the "=" in --interface=NAME.
    local options='^run( --in-process| (-i|--interface)( =)? [^ ]+| -i[^ ]+)*' before=${COMP_WORDS[*]:1:COMP_CWORD-1}
    if [[ $before =~ $options\ (-i|--interface)(\ =)?$ ]]; then
      word=${word#=}
      choices=$(sed -n 's/:.*//p' /proc/net/dev 2>/dev/null)
    elif [[ $before =~ $options(\ --)?$ ]]; then
      choices=$(compgen -c -- "$word")
    fi
  fi
  # shellcheck disable=SC2207 # No choice holds white space.
  COMPREPLY=($(compgen -W "$choices" -- "$word"))
}
complete -o default -F _jrxe jrxe
