#!/bin/sh
# man-page.sh OUTPUT PROGRAM...: writes logit.1 from the help of the command, which PROGRAM runs.
set -eu
output=$1
shift

# Help to roff. An entry is a command or an option, with its description.
# Other indented lines are laid out by hand, and are kept as they are.
# shellcheck disable=SC2016
to_roff='
function put(text) {
    gsub(/\\/, "\\e", text); gsub(/-/, "\\-", text); gsub(/\047/, "\\(aq", text)
    gsub(/`/, "\\(ga", text); gsub(/~/, "\\(ti", text); gsub(/\^/, "\\(ha", text)
    print "\\&" text
}
function entry(name, text) {
    sub(/ +$/, "", name)
    print ".TP\n.B"; put(name)
    if (text != "") put(text)
}
verbatim && !/^ / { print ".EE\n.RE"; verbatim = 0 }
/^Usage: / { print ".B"; put(substr($0, 8)); print ".PP"; next }
/^Commands:$/ { listing = 1; next }
/^[A-Z][-a-z ]*:$/ && !/^(Example|Tables):/ { listing = 1; print ".I"; put($0); next }
/^$/ { listing = 0; print ".PP"; next }
listing && /^   / { sub(/^ +/, ""); put($0); next }
listing && /^  --/ {
    match($0, /--[^ ]+( [^ ]+)?/)
    name = substr($0, RSTART, RLENGTH); text = substr($0, RSTART + RLENGTH); sub(/^ +/, "", text)
    entry(name, text); next
}
listing { name = $1; sub(/^ *[^ ]+ +/, ""); entry(name, $0); next }
/^ / { if (!verbatim) print ".RS 2\n.EX"; verbatim = 1; put(substr($0, 3)); next }
/^Exit status: / { print ".SH EXIT STATUS"; put(substr($0, 14)); next }
{ put($0) }
END { if (verbatim) print ".EE\n.RE" }'

overview=$("$@" --help)
version=$("$@" --version)
{
    # No date, so that the build is reproducible.
    printf '.TH LOGIT 1 "" "%s" "User Commands"\n.nh\n.ad l\n' "$(echo "$version" | sed -n 1p)"
    printf '.SH NAME\nlogit \\- %s\n' "$(echo "$overview" | sed -n '2s/\.$//p')"
    echo .SH SYNOPSIS
    printf '%s\n' "$overview" | sed 2d | awk "$to_roff"
    echo .SH COMMANDS
    for command in $(echo "$overview" | sed -n '/^Commands:/,/^$/s/^  \([^ ]*\) .*/\1/p'); do
        help=$("$@" "$command" --help)
        echo ".SS $command"
        printf '%s\n' "$help" | awk "$to_roff"
    done
} >"$output.partial"
mv "$output.partial" "$output"
