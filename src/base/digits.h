/* Double to text, exactly and in any locale. number.h has the reverse. */
#ifndef LG_BASE_DIGITS_H
#define LG_BASE_DIGITS_H

/* More than the longest number takes, since digits are copied in blocks of one size. */
enum { LG_NUMBER_SIZE = 48 };

/* Writes the fewest digits that read back as `value`, and returns their length. */
int lg_format_exact(double value, char buffer[LG_NUMBER_SIZE]);

/* The same digits of a finite value, in the narrower notation, as in R: 0.001, 1e-04, 1e+05. */
int lg_format_narrowest(double value, char buffer[LG_NUMBER_SIZE]);

#endif
