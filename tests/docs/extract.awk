# Writes each of a page's blocks in `language` to LINE.code, and the output that the page shows for
# it to LINE.shown. Prints the LINEs. A block that no test would look at is an error.
function refuse(why) {
    printf "%s:%d: %s\n", FILENAME, FNR, why >"/dev/stderr"
    failed = 1
}

inside && /^```$/ { inside = 0; next }
inside { if (file) print >file; next }

/^```/ {
    inside = 1
    kind = substr($0, 4)
    file = ""
    if (kind == language) {
        print FNR
        file = FNR ".code"
    } else if (kind == "text") {
        if (!runs) refuse("output must come straight after a block that runs")
        if (previous == language) file = start ".shown"
    } else if (kind !~ /^(sh|c|python|r|sh not-run|h|json|cmake)$/) {
        refuse("a block of the unknown kind '" kind "'")
    }
    runs = kind ~ /^(sh|c|python|r)$/
    previous = kind
    start = FNR
    next
}

/^ *(```|~~~)/ { refuse("start a block with ``` at the margin") }
/./ { runs = 0 }

END {
    if (inside) refuse("a block is not closed")
    exit failed
}
