# Completion for jrxe. In bash, source this file; in zsh, run "autoload -U bashcompinit && bashcompinit" first.
# The words come from the command's own help, so they cannot fall behind it.
_jrxe() {
  local word=${COMP_WORDS[COMP_CWORD]} jrxe=${COMP_WORDS[0]/#\~/$HOME} choices
  if ((COMP_CWORD == 1)); then
    choices="--help --version $("$jrxe" --help 2>/dev/null | sed -n 's/^  \([a-z_]\{1,\}\) .*/\1/p')"
  elif [[ $word == -* ]]; then
    choices=$("$jrxe" "${COMP_WORDS[1]}" --help 2>/dev/null |
      grep -oE '^ {2,6}(-[[:alnum:]], )?--?[[:alnum:]][[:alnum:]_-]*' | tr , ' ')
  elif [[ ${COMP_WORDS[1]} == run && ($COMP_CWORD == 2 || ${COMP_WORDS[COMP_CWORD - 1]} == --) ]]; then
    choices=$(compgen -c -- "$word")
  fi
  # shellcheck disable=SC2207 # No choice holds white space.
  COMPREPLY=($(compgen -W "$choices" -- "$word"))
}
complete -o default -F _jrxe jrxe
