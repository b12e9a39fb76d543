/* An Arrow stream of the world's rows: the doubles "y", and the dictionary "group". */
#include "api/world.h"

#include "data/frame/arrow.h"

typedef struct {
    struct ArrowArrayStream stream;
    struct ArrowSchema fields[3], *field_list[2];
    struct ArrowArray arrays[3], *array_list[2];
    const void *y[2], *codes[2], *levels[3], *no_nulls[1];
    int64_t n_unread;
} source_t;

static void release_schema(struct ArrowSchema *schema)
{
    schema->release = NULL;
}

static void release_array(struct ArrowArray *array)
{
    array->release = NULL;
}

static int get_schema(struct ArrowArrayStream *stream, struct ArrowSchema *out)
{
    source_t *s = stream->private_data;
    *out = (struct ArrowSchema){"+s", "", .n_children = 2, s->field_list, NULL, release_schema};
    return 0;
}

static int get_next(struct ArrowArrayStream *stream, struct ArrowArray *out)
{
    source_t *s = stream->private_data;
    *out = (struct ArrowArray){s->n_unread, .n_buffers = 1, 2, s->no_nulls, s->array_list};
    out->release = s->n_unread ? release_array : NULL;
    s->n_unread = 0;
    return 0;
}

static const char *get_last_error(struct ArrowArrayStream *stream)
{
    (void)stream;
    return NULL;
}

static void release_stream(struct ArrowArrayStream *stream)
{
    stream->release = NULL;
}

struct ArrowArrayStream *world_stream(const world_t *w)
{
    static const int32_t starts[] = {0, 1, 2, 4};
    static _Thread_local source_t s;
    s = (source_t){
        {get_schema, get_next, get_last_error, release_stream, &s},
        {{"g", "y"}, {"i", "group", .dictionary = &s.fields[2]}, {"u", ""}},
        {&s.fields[0], &s.fields[1]},
        {{w->n, .n_buffers = 2, .buffers = s.y},
         {w->n, .n_buffers = 2, .buffers = s.codes, .dictionary = &s.arrays[2]},
         {3, .n_buffers = 3, .buffers = s.levels}},
        {&s.arrays[0], &s.arrays[1]},
        {NULL, w->problem.y},
        {NULL, w->codes},
        {NULL, starts, "ab\xc3\xa9"},
        {NULL},
        w->n,
    };
    return &s.stream;
}
