/*
 * Choosing the instruction set. Every other .c file under this directory is compiled once for each,
 * and ends with a table of its functions:
 *
 *     const lg_gram_kernels_t LG_KERNEL_TABLE(lg_gram) = {...};
 *
 * Its header says LG_DECLARE_KERNELS(lg_gram_kernels_t, lg_gram), and callers use lg_gram()->...
 */
#ifndef LG_KERNEL_DISPATCH_H
#define LG_KERNEL_DISPATCH_H

/* On aarch64 the baseline is NEON. The last two share their tables: a kernel that uses VNNI asks
 * lg_isa() first. */
typedef enum { LG_BASELINE, LG_AVX2, LG_AVX512, LG_AVX512_VNNI } lg_isa_t;

lg_isa_t lg_best_isa(void);
lg_isa_t lg_isa(void);
/* For tests, while no call is running. */
void lg_force_isa(lg_isa_t isa);

#ifdef __x86_64__
#define LG_DECLARE_KERNELS(type, name)                                                             \
    extern const type name##_baseline, name##_avx2, name##_avx512;                                 \
    static inline const type *name(void)                                                           \
    {                                                                                              \
        const lg_isa_t isa = lg_isa();                                                             \
        return isa >= LG_AVX512 ? &name##_avx512                                                   \
               : isa == LG_AVX2 ? &name##_avx2                                                     \
                                : &name##_baseline;                                                \
    }
#else
#define LG_DECLARE_KERNELS(type, name)                                                             \
    extern const type name##_baseline;                                                             \
    static inline const type *name(void)                                                           \
    {                                                                                              \
        return &name##_baseline;                                                                   \
    }
#endif

#define LG_JOIN_(name, isa) name##_##isa
#define LG_JOIN(name, isa) LG_JOIN_(name, isa)
#define LG_KERNEL_TABLE(name) LG_JOIN(name, LG_ISA)

#endif
