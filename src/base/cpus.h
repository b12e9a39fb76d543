#ifndef LG_BASE_CPUS_H
#define LG_BASE_CPUS_H

/* OMP_NUM_THREADS if it is set; otherwise the CPUs that this process may use. */
int lg_default_threads(void);

#endif
