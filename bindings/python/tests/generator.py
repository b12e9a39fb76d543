"""The library's random numbers, so that tests can work on the same shuffles and resamples."""

MASK = 2**64 - 1


def mix(key):
    key &= MASK
    key = (key ^ key >> 30) * 0xBF58476D1CE4E5B9 & MASK
    key = (key ^ key >> 27) * 0x94D049BB133111EB & MASK
    return key ^ key >> 31


def rotate(bits, by):
    return (bits << by | bits >> 64 - by) & MASK


def uniforms(seed, stream, n):
    """xoshiro256++, seeded through SplitMix64."""
    key = mix(seed + 1) ^ mix(~stream)
    a, b, c, d = (mix(key + k * 0x9E3779B97F4A7C15) for k in (1, 2, 3, 4))
    for _ in range(n):
        yield ((rotate(a + d & MASK, 23) + a & MASK) >> 11) / 2**53
        a, b, c, d = a ^ d ^ b, b ^ c ^ a, c ^ a ^ b << 17 & MASK, rotate(d ^ b, 45)
