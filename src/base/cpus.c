#include "base/cpus.h"

#include "base/memory.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static int64_t cpus_in_affinity(void)
{
#ifdef CPU_COUNT
    cpu_set_t cpus;
    if (!sched_getaffinity(0, sizeof cpus, &cpus)) return CPU_COUNT(&cpus);
#endif
    return LG_MAX(sysconf(_SC_NPROCESSORS_ONLN), 1);
}

/* A container's CPU limit, which cgroup v2 writes as "QUOTA PERIOD" or "max PERIOD". */
static int64_t cpus_in_quota(void)
{
    char line[64] = "", *rest;
    FILE *file = fopen("/sys/fs/cgroup/cpu.max", "re");
    if (!file) return INT_MAX;
    const bool read = fgets(line, sizeof line, file) != NULL;
    fclose(file);
    const int64_t quota = strtoll(line, &rest, 10), period = strtoll(rest, NULL, 10);
    return read && quota > 0 && period > 0 ? lg_divide_up(quota, period) : INT_MAX;
}

int lg_default_threads(void)
{
    const char *setting = getenv("OMP_NUM_THREADS");
    const int64_t asked = setting ? strtoll(setting, NULL, 10) : 0;
    if (asked > 0) return (int)LG_MIN(asked, INT_MAX);
    const int64_t affinity = cpus_in_affinity(), quota = cpus_in_quota();
    return (int)LG_MIN(affinity, quota);
}
