#include "kernel/dispatch.h"

#include <liblogit/status.h>

#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#ifdef __x86_64__
#include <cpuid.h>
#endif

#ifdef __aarch64__
static const char *const names[] = {"neon"};
#else
static const char *const names[] = {"baseline", "avx2", "avx512-no-vnni", "avx512"};
#endif

static atomic_int chosen = -1;

#ifdef __x86_64__
static bool has_all(unsigned bits, unsigned wanted)
{
    return (bits & wanted) == wanted;
}

/* The processor must have the instructions, and the system must save their registers (XCR0
 * says which). __builtin_cpu_supports() would need a run-time library that
 * some toolchains lack. */
lg_isa_t lg_best_isa(void)
{
    enum { SAVES_YMM = 0x06, SAVES_ZMM = 0xE6 };
    unsigned a, b, c, d, saved;
    if (!__get_cpuid(1, &a, &b, &c, &d) || !has_all(c, bit_OSXSAVE | bit_AVX | bit_FMA) ||
        !__get_cpuid_count(7, 0, &a, &b, &c, &d))
        return LG_BASELINE;
    __asm__ volatile("xgetbv" : "=a"(saved), "=d"(d) : "c"(0));
    if (!has_all(saved, SAVES_YMM) || !has_all(b, bit_AVX2 | bit_BMI | bit_BMI2))
        return LG_BASELINE;
    if (!has_all(saved, SAVES_ZMM) ||
        !has_all(b, bit_AVX512F | bit_AVX512DQ | bit_AVX512BW | bit_AVX512VL))
        return LG_AVX2;
    return has_all(c, bit_AVX512VNNI) ? LG_AVX512_VNNI : LG_AVX512;
}
#else
lg_isa_t lg_best_isa(void)
{
    return LG_BASELINE;
}
#endif

lg_isa_t lg_isa(void)
{
    if (chosen < 0) {
        const char *asked = getenv("LOGIT_KERNELS");
        const int best = (int)lg_best_isa();
        int isa = LG_BASELINE;
        while (isa < best && !(asked && !strcmp(asked, names[isa]))) isa++;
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
