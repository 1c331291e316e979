#!/usr/bin/env bash
# Stands in for the server where a client is under test: it adds its arguments and each message to SERVER_LOG, and answers.
export LC_ALL=C
echo "arguments: $*" >>"$SERVER_LOG"
while read -r _ length && read -r _ && IFS= read -r -d '' -n "${length%$'\r'}" message; do
    echo "$message" >>"$SERVER_LOG"
    case $message in
    *'"initialize"'*) result='{"capabilities":{"textDocumentSync":1}}' ;;
    *'"shutdown"'*) result=null ;;
    *'"exit"'*) exit ;;
    *) continue ;;
    esac
    [[ $message =~ \"id\":\ ?([0-9]+) ]]
    reply="{\"jsonrpc\":\"2.0\",\"id\":${BASH_REMATCH[1]},\"result\":$result}"
    printf 'Content-Length: %d\r\n\r\n%s' ${#reply} "$reply"
done
