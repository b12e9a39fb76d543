#include "kernel/dispatch.h"

#include <liblogit/status.h>

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#ifdef __aarch64__
static const char *const names[] = {"neon"};
#else
static const char *const names[] = {"baseline", "avx2", "avx512"};
#endif

static atomic_int chosen = -1;

lg_isa_t lg_best_isa(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
        __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2"))
        return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                       __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl") &&
                       __builtin_cpu_supports("avx512vnni")
                   ? LG_AVX512
                   : LG_AVX2;
#endif
    return LG_BASELINE;
}

lg_isa_t lg_isa(void)
{
    if (chosen < 0) {
        const char *asked = getenv("LOGIT_KERNELS");
        int isa = LG_BASELINE;
        while (isa < (int)lg_best_isa() && !(asked && !strcmp(asked, names[isa]))) isa++;
        chosen = isa;
    }
    return (lg_isa_t)chosen;
}

void lg_force_isa(lg_isa_t isa)
{
    chosen = (int)isa;
}

const char *logit_kernels(void)
{
    return names[lg_isa()];
}
