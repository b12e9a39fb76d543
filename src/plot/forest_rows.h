/* Drawing a forest plot: a row for each estimate, with its name, interval and numbers. */
#ifndef LG_PLOT_FOREST_ROWS_H
#define LG_PLOT_FOREST_ROWS_H

#include "plot/plots.h"

#define LG_FOREST_NAME_WIDTH 220.0 /* at most */

enum { LG_MOST_FOREST_ROWS = 200 };

/* A row with no estimate is a heading; one with only limits is a prediction interval. */
typedef struct lg_forest_row {
    lg_lines_t name;
    const char *numbers;
    double estimate, low, high;
    bool is_part;        /* it is indented */
    bool is_summary;     /* a diamond */
    const char *remark;  /* a further column; may be NULL */
    const double *other; /* NULL, or a second estimate and its limits, drawn below the first */
} lg_forest_row_t;

typedef struct lg_forest_style {
    const char *names_heading, *numbers_heading;
    lg_axis_t axis;
    double guide; /* a line down the plot, or NaN */
    bool banded;  /* parts are drawn over the interval of the last row that is not one */
    const char *remarks_heading, *note; /* may be NULL */
} lg_forest_style_t;

/* Of `count` rows, it reads and draws the first LG_MOST_FOREST_ROWS. */
void lg_draw_forest(const lg_plot_t *plot, const lg_forest_style_t *style, int64_t count,
                    const lg_forest_row_t *rows);

#endif
