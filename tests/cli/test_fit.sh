#!/usr/bin/env bash
# `logit fit`, the command line itself, and the first examples. The numbers are from R's glm.
# shellcheck source=support.sh
source "$(dirname "$0")/support.sh"
melanoma=$root/examples/data/melanoma.csv

run 0 logit fit "$melanoma" 'dead ~ sex + age + thickness + ulcer'
has '^\(Intercept\) +-2\.39860 +0\.60347 +-3\.9747 +7\.05e-05 \*\*\*$'
has '^ulcer +3\.71782 +1\.80387 +7\.6625$'
has 'Residual deviance: 210\.31 on 200 degrees'
has 'Null deviance: 242\.35 on 204 degrees'
has 'AIC: 220\.31'
run 0 logit fit - 'dead ~ ulcer' --json --level=0.9 --threads 1 <"$melanoma"
has '"n": 205,'
has '"level": 0\.9'

run 0 melanoma "$melanoma"
for risk in 0.4875223 0.2037438 0.3875575 0.3686531; do has "$risk"; done
run 0 arrays
has '^x1 +0\.54370 \(0\.33616\)$'

# The data is at fault: 1.
printf 'y,x\n0,1\n0,2\n1,3\n1,4\n' >separated.csv
run 1 logit fit separated.csv 'y ~ x'
has '^logit: separation: x predicts'
run 1 logit fit separated.csv 'y ~ x' --json
has '"code": "separation"'
run 1 logit fit absent.csv 'y ~ x'
has absent.csv

# The command line is at fault: 2.
run 2 logit
run 2 logit fti
run 2 logit fit "$melanoma"
run 2 logit fit "$melanoma" dead '~' age
has quotes
run 2 logit fit "$melanoma" 'dead ~ age' --lev 0.9
has 'no option --lev;'
run 2 logit fit "$melanoma" 'dead ~ age' --level --json
has '"code": "bad_option".*needs a value'
run 2 logit fit "$melanoma" 'dead ~ age' $'--\e[2J'
lacks $'\e'

run 3 bash -c "logit fit '$melanoma' 'dead ~ age' >/dev/full"
run 0 logit fit --help
has '--level X +confidence level'
run 0 logit help fit
has '^Usage: logit fit '
run 0 logit --version
has '^kernels: '

# A penalty of 0 changes nothing, but its details are still checked.
run 1 logit fit "$melanoma" 'dead ~ age + sex' --lambda 0 --unpenalized sexx
has "names 'sexx'"
run 2 logit fit "$melanoma" 'dead ~ age + sex' --lambda 0 --penalty-factors 1,1,1
run 0 logit fit "$melanoma" 'dead ~ age + sex' --lambda 0 --unpenalized sex
run 2 logit fit "$melanoma" 'dead ~ age' --save a.json --save b.json
has 'give --save once'
