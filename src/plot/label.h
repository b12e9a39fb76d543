/* Measuring and wrapping text without its font, which only the viewer knows. */
#ifndef LG_PLOT_LABEL_H
#define LG_PLOT_LABEL_H

#include <stdbool.h>

/* In pixels. */
#define LG_FONT_SIZE 13.0
#define LG_LINE_HEIGHT 18.0

enum { LG_MAX_LINES = 4 };

/* No less than the text takes in Arial, Helvetica, DejaVu Sans or their usual fallbacks. */
double lg_label_width(const char *text);

typedef struct lg_lines {
    const char *text; /* borrowed, and whole */
    int count;
    struct {
        const char *start;
        int length;
    } each[LG_MAX_LINES];
    bool shortened; /* an ellipsis goes before the last line */
    double width, height;
} lg_lines_t;

/* Breaks between words if it can. Text that needs too many lines loses its middle, since names
 * such as those of a factor's levels differ at their ends. NULL has no lines. */
lg_lines_t lg_label_wrap(const char *text, double width);

#endif
