#!/bin/sh
# Speaks just enough of Claude Code's protocol to misbehave as the prompt asks.
# It replies with its process id, which it also adds to $HOME/ready once it has started.

read -r _
echo '{"type":"control_response","response":{"subtype":"success","response":{}}}'
echo $$ >>"$HOME/ready"
[ -e "$HOME/talk-first" ] && printf '%0200000d\n' 0
read -r prompt || exit

tools=
case $prompt in
*"offer a tool"*) tools='"Bash"' ;;
*"skip the init"*) echo '{"type":"result","is_error":false,"result":"unchecked"}' && exit ;;
esac
echo '{"type":"system","subtype":"init","mcp_servers":[],"tools":['"$tools"']}'

case $prompt in
*"print 5 MB"*) printf '{"type":"system","padding":"%05000000d"}\n' 0 ;;
*"print 16 MiB"*) printf '%016777216d{"type":"result","is_error":false,"result":"a tail"}\n' 0 ;;
*"print noise"*) printf 'Update available!\n\377\n[1]\n{"type":"stream_event","event":"text"}\n' ;;
*"show the environment"*) env >"$HOME/environment" ;;
*"fail late"*) echo '{"type":"result","is_error":true,"total_cost_usd":0.25,"usage":{"output_tokens":9}}' && exit ;;
*"crash"*)
    echo '{"type":"stream_event","event":{"delta":{"text":"Half"}}}'
    echo "panic in $0: out of cheese" >&2
    exit 1
    ;;
esac
echo '{"type":"result","is_error":false,"result":"'$$'"}'
