#!/usr/bin/env bash
# The compiler catches an ignored status and a misspelt option.
# shellcheck source=support.sh
source "$(dirname "$0")/support.sh"

compiles() {
    printf '#include <liblogit/logit.h>\nint f(logit_options_t *o) { %s; }\n' "$1" >program.c
    cc -std=c11 -Werror -I"$root/include" "${@:2}" -c program.c
}
run 0 compiles 'return logit_options_set(o, LOGIT_OPT_LAMBDA, "1")'
run 1 compiles 'return logit_options_set(o, LOGIT_OPT_LAMDA, "1")'
run 1 compiles 'logit_options_set(o, "lambda", "1"); return 0'
has unused-result
run 0 compiles 'logit_options_set(o, "lambda", "1"); return 0' -DLOGIT_CHECKED=

run 1 grep -rE '^LOGIT_API logit_status_t' "$root/include"
