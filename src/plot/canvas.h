/* One panel of a picture, in pixels from its top left corner. */
#ifndef LG_PLOT_CANVAS_H
#define LG_PLOT_CANVAS_H

#include "base/markup.h"
#include "plot/label.h"

#define LG_PANEL_WIDTH 440.0
#define LG_MARGIN 10.0

/* Start from {0}. A failure to write is remembered in `svg`. */
typedef struct lg_canvas {
    lg_text_t svg;
    double width, height; /* the height grows as things are added below */
    const char *title;    /* that of its kind, unless the plot changes it */
    lg_arena_t arena;
} lg_canvas_t;

void lg_canvas_free(lg_canvas_t *canvas);

/* Text that lasts as long as the canvas. */
#define lg_words(canvas, ...) lg_phrase(&(canvas)->svg, &(canvas)->arena, __VA_ARGS__)

/* A user's name and words about it, which stay in that order if the name runs right to left. */
const char *lg_captioned(lg_canvas_t *canvas, const char *name, const char *caption);

/* The pens of data differ in both colour and dashes, so they survive greyscale. */
typedef enum {
    LG_N_DATA_PENS = 8,
    LG_PEN_AXIS = LG_N_DATA_PENS,
    LG_PEN_GRID,
    LG_PEN_GUIDE, /* chance, the ideal, treating all */
    LG_PEN_DOTTED,
    LG_PEN_UNNAMED /* curves that are too many to name */
} lg_pen_t;

const char *lg_pen_colour(lg_pen_t pen);

/* Opens a path's data. The caller adds it, and then "\"/>\n". */
void lg_start_stroke(lg_canvas_t *canvas, lg_pen_t pen);
void lg_start_fill(lg_canvas_t *canvas, const char *colour, double opacity);

void lg_draw_segment(lg_canvas_t *canvas, lg_pen_t pen, double x0, double y0, double x1, double y1);
void lg_draw_box(lg_canvas_t *canvas, const char *colour, double opacity, double x, double y,
                 double width, double height);
/* A solid line in the pen's colour. */
void lg_draw_whisker(lg_canvas_t *canvas, lg_pen_t pen, double x0, double y0, double x1, double y1);
void lg_draw_dot(lg_canvas_t *canvas, lg_pen_t pen, double x, double y, double radius);

typedef enum { LG_START, LG_MIDDLE, LG_END } lg_anchor_t;

/* `top` is that of the first line. */
void lg_draw_lines(lg_canvas_t *canvas, lg_anchor_t anchor, double x, double top,
                   const lg_lines_t *lines);
/* One line, centred on `middle`. */
void lg_draw_text(lg_canvas_t *canvas, lg_anchor_t anchor, double x, double middle,
                  const char *text);
/* Reading upwards, from `left` and centred on `middle`. */
void lg_draw_upright(lg_canvas_t *canvas, double left, double middle, const lg_lines_t *lines);
/* Wraps text between `left` and `right`, below all else. */
void lg_add_paragraph(lg_canvas_t *canvas, lg_anchor_t anchor, double left, double right,
                      const char *text);

#endif
