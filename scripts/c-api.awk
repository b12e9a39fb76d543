# Turns public headers into Markdown. Fails if a function has no /** contract */ straight above it,
# or if a contract describes a parameter that the function lacks.
function refuse(why) {
    printf "%s:%d: %s\n", FILENAME, FNR, why >"/dev/stderr"
    failed = 1
}

# Marks the library's names as code, and links pages of the manual.
function marked(text,    pieces, n, k, out) {
    n = split(text, pieces, "`")
    for (k = 1; k <= n; k += 2) {
        gsub(/(logit|LOGIT)_[A-Za-z0-9_]+(\(\))?/, "`&`", pieces[k])
        gsub(/docs\/[a-z-]+\.md/, "[&](../&)", pieces[k])
        gsub(/[*<]/, "\\\\&", pieces[k])
    }
    for (k = 1; k <= n; k++) out = out (k > 1 ? "`" : "") pieces[k]
    return out
}

# Tags become a list, and an indented "- " within a tag becomes a list inside it.
function print_comment(    k, line, listing) {
    if (n_lines) print ""
    for (k = 1; k <= n_lines; k++) {
        line = lines[k]
        if (line ~ /^@/ && !listing++ && k > 1 && lines[k - 1] != "") print ""
        if (sub(/^@param /, "- `", line)) sub(/  +|$/, "`: ", line)
        sub(/^@return /, "- Returns: ", line)
        sub(/^@note /, "- ", line)
        sub(/^   +/, "  ", line)
        print marked(line)
    }
    n_lines = 0
}

function check_contract(name,    k, words) {
    if (!is_contract || comment_end != start - 1) return refuse(name " has no contract")
    for (k = 1; k <= n_lines; k++)
        if (split(lines[k], words, " ") && words[1] == "@param" && code !~ "[ *]" words[2] "[,)]")
            refuse(name " has no parameter " words[2])
}

# A function or a callback's type has its own heading.
function print_declaration(    name) {
    if (match(code, /logit_[a-z0-9_]+\(/) && code !~ /^(typedef )?enum/) {
        name = substr(code, RSTART, RLENGTH - 1)
        check_contract(name)
        print "\n### " name
        if (sub(/^LOGIT_API /, "", code)) gsub(/\n          /, "\n", code)
        if (sub(/^LOGIT_CHECKED /, "", code)) gsub(/\n              /, "\n", code)
        print "\n```h\n" code "\n```"
        print_comment()
    } else {
        print_comment()
        print "\n```h\n" code "\n```"
    }
    code = ""
}

FNR == 1 {
    title = FILENAME
    sub(/.*\//, "", title)
    print "\n## " title
}

!code && /^\/\*/ {
    print_comment()
    commenting = 1
    is_contract = /^\/\*\*/
}
commenting {
    line = $0
    if (sub(/ *\*\/$/, "", line)) commenting = 0
    sub(/^(\/\*\*?| \*) ?/, "", line)
    if (line != "" || (commenting && n_lines)) lines[++n_lines] = line
    if (!commenting && !is_contract) print_comment()
    comment_end = FNR
    next
}

# Without its value, so that a release leaves the page as it is.
/^#define LOGIT_VERSION/ { code = "#define LOGIT_VERSION \"major.minor.patch\""; print_declaration() }
/^#/ || /^$/ { next }
{
    if (!code) start = FNR
    code = code (code ? "\n" : "") $0
    if (/^[^\/]*;$/) print_declaration()
}

END { exit failed }
