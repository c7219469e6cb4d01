# Bash completion for Tessera's programs. The tables follow the function; manual.py writes them.
declare -gA _tessera_commands _tessera_options _tessera_values

_tessera() {
  local command=${1##*/} current=$2 previous=$3 word
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    [[ $word == -- || $word == : ]] && return # the rest is the job's own command
    [[ " ${_tessera_commands[$command]-} " == *" $word "* ]] && command+=" $word"
  done
  [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
  [[ $current == = ]] && current=

  if [[ ${_tessera_values["$command $previous"]+known} ]]; then
    mapfile -t COMPREPLY < <(compgen -W "${_tessera_values["$command $previous"]}" -- "$current")
  elif [[ $current == -* ]]; then
    mapfile -t COMPREPLY < <(compgen -W "${_tessera_options[$command]-}" -- "$current")
  else
    mapfile -t COMPREPLY < <(compgen -W "${_tessera_commands[$command]-}" -- "$current")
  fi
}
