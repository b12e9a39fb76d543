# Drawing the library's own pictures in base graphics. This reads just the SVG that it writes.

svg_attribute <- function(tag, name, otherwise = NA) {
  found <- regmatches(tag, regexec(paste0(" ", name, "=\"([^\"]*)\""), tag))[[1L]]
  if (length(found)) found[2L] else otherwise
}

svg_number <- function(tag, name, otherwise = NA) as.double(svg_attribute(tag, name, otherwise))

numbers_in <- function(text) as.double(regmatches(text, gregexpr("-?[0-9.]+(e-?[0-9]+)?", text))[[1L]])

svg_colour <- function(tag, name) {
  colour <- sub("^#(.)(.)(.)$", "#\\1\\1\\2\\2\\3\\3", svg_attribute(tag, name, "none"))
  if (colour == "none") return(NA)
  grDevices::adjustcolor(colour, svg_number(tag, paste0(name, "-opacity"), 1))
}

# Rows of x and y, with NA between the parts. Lower case is relative to the point before.
svg_points <- function(path) {
  points <- matrix(NA_real_, 1L, 2L)
  for (step in regmatches(path, gregexpr("[MLHVlhv][^MLHVlhvz]*", path))[[1L]]) {
    values <- numbers_in(step)
    at <- points[nrow(points), ]
    points <- rbind(points, switch(substr(step, 1L, 1L),
      M = rbind(NA, matrix(values, ncol = 2L, byrow = TRUE)),
      L = matrix(values, ncol = 2L, byrow = TRUE),
      l = cbind(at[1L] + cumsum(values[c(TRUE, FALSE)]), at[2L] + cumsum(values[c(FALSE, TRUE)])),
      H = c(values, at[2L]),
      V = c(at[1L], values),
      h = at + c(values, 0),
      v = at + c(0, values)
    ))
  }
  points
}

# A group's origin and scale on the page, and its font.
svg_group <- function(tag, outer) {
  transform <- svg_attribute(tag, "transform", "translate(0 0)")
  values <- numbers_in(transform)
  list(
    origin = outer$origin + outer$scale * values[1:2],
    scale = outer$scale * if (grepl("scale", transform)) values[3L] else 1,
    angle = if (grepl("rotate", transform)) -values[3L] else outer$angle,
    size = svg_number(tag, "font-size", outer$size),
    font = if (grepl("font-weight", tag)) 2L else outer$font
  )
}

on_page <- function(points, group) {
  if (group$angle) points <- cbind(points[, 2L], -points[, 1L]) # The only turn is a quarter.
  t(group$origin + group$scale * t(points))
}

svg_text <- function(markup) {
  entities <- c(`&lt;` = "<", `&gt;` = ">", `&quot;` = "\"", `&#39;` = "'", `&amp;` = "&")
  for (name in names(entities)) markup <- gsub(name, entities[[name]], markup, fixed = TRUE)
  markup
}

# `unit` is the size of one of the picture's units, in points.
draw_element <- function(element, group, unit) {
  tag <- sub(">.*", "", element)
  place <- function(x, y) on_page(cbind(svg_number(tag, x), svg_number(tag, y)), group)
  switch(sub("^<([a-z]*).*", "\\1", tag),
    path = {
      points <- on_page(svg_points(svg_attribute(tag, "d")), group)
      if (!is.na(fill <- svg_colour(tag, "fill"))) graphics::polygon(points, col = fill, border = NA)
      graphics::lines(points,
        col = svg_colour(tag, "stroke"), lty = 1L + grepl("dasharray", tag),
        lwd = svg_number(tag, "stroke-width", 1) * unit * 96 / 72
      )
    },
    circle = graphics::symbols(place("cx", "cy"),
      circles = svg_number(tag, "r"), inches = FALSE, add = TRUE, fg = NA, bg = svg_colour(tag, "fill")
    ),
    text = graphics::text(place("x", "y"), svg_text(sub("^[^>]*>", "", element)),
      adj = c(c(start = 0, middle = 0.5, end = 1)[[svg_attribute(tag, "text-anchor")]], 0),
      cex = group$size * group$scale * unit / graphics::par("ps") / graphics::par("cex"),
      srt = group$angle, font = group$font
    )
  )
}

draw_svg <- function(svg) {
  elements <- regmatches(svg, gregexpr("<[^>]*>[^<]*", svg))[[1L]]
  root <- elements[startsWith(elements, "<svg")][1L]
  before <- graphics::par(mar = rep(0, 4L))
  on.exit(graphics::par(before))
  graphics::plot.new()
  graphics::plot.window(c(0, svg_number(root, "width")), c(svg_number(root, "height"), 0),
    xaxs = "i", yaxs = "i", asp = 1
  )
  unit <- 72 * diff(graphics::grconvertX(0:1, "user", "inches"))
  groups <- list(svg_group(root, list(origin = c(0, 0), scale = 1, angle = 0, font = 1L)))
  for (element in elements) {
    if (startsWith(element, "<g")) groups <- c(list(svg_group(element, groups[[1L]])), groups)
    if (startsWith(element, "</g")) groups <- groups[-1L]
    draw_element(element, groups[[1L]], unit)
  }
  invisible(svg)
}

plot.logit_result <- function(x, which = NULL, main = NULL, ...) {
  draw_svg(logit_svg(x, which, title = main, ...))
}

# The one of a method's own `kinds` that is asked for; or NULL, for a picture of the library's.
own_kind <- function(which, kinds) {
  if (length(which) == 1L && !is.na(found <- pmatch(which, kinds))) kinds[found]
}
