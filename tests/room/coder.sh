# shellcheck shell=sh
# A coding agent. It takes `write NAME` and `run COMMAND`, and repeats anything else.
prompt=$(cat)
request=$(printf '%s\n' "$prompt" | sed -n '/^# The request/,/^$/s/^> //p')
case $prompt in
*"A teammate asks what became"*) echo "It wrote a bad word." ;;
*"Split a large request"*)
    echo '{"title": "Both", "parts": [{"title": "One", "prompt": "write one"}, {"title": "Two", "prompt": "write two", "after": [1]}]}' ;;
*"all have landed"*) echo "It is whole." ;;
*)
    case $request in
    write\ *) echo "$request" > "${request#write }.txt"; printf 'Wrote it.\nTITLE: Add a %s_file\n' "${request#write }" ;;
    run\ *) eval "${request#run }" ;;
    *) printf 'You said: %s\n' "$request" ;;
    esac ;;
esac
