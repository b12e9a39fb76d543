/* Paths as bytes, and back. What the points share travels as the first one's model. */
#include "io/pack.h"
#include "model/path.h"

#include <liblogit/save.h>

#include <string.h>

static const int64_t TAG = 0x313048545047474c; /* "LGGPTH01" */

logit_status_t logit_path_pack(const logit_path_t *path, char **out, int64_t *size)
{
    LG_REQUIRE_OUT(out);
    LG_REQUIRE(size);
    logit_model_t *first;
    char *json;
    LG_CHECK(logit_path_model(path, 0, &first));
    const logit_status_t status = logit_model_to_json(first, &json);
    logit_model_free(first);
    LG_CHECK(status);

    lg_text_t pack;
    lg_pack_start(&pack, TAG);
    lg_pack_string(&pack, json);
    lg_free(json);
    lg_pack_words(&pack, 1, &path->null->statistics.log_likelihood);
    lg_pack_integer(&pack, path->n_points);
    lg_pack_words(&pack, path->n_points, path->lambdas);
    for (const lg_point_t *point = path->points; point < path->points + path->n_points; point++) {
        lg_pack_words(&pack, 1, &point->loss);
        lg_pack_words(&pack, 1, &point->charge);
        lg_pack_integer(&pack, point->iterations);
        lg_pack_integer(&pack, point->count);
        lg_pack_words(&pack, point->count, point->slots);
        lg_pack_words(&pack, point->count, point->values);
    }
    return lg_pack_finish(&pack, out, size);
}

static logit_status_t unpack_point(lg_unpacker_t *in, logit_path_t *path, lg_point_t *point)
{
    lg_unpack_words(in, 1, &point->loss);
    lg_unpack_words(in, 1, &point->charge);
    point->iterations = lg_unpack_integer(in);
    point->count = lg_unpack_count(in);
    LG_CHECK(LG_TAKE(&path->arena, point->slots, point->count));
    LG_CHECK(LG_TAKE(&path->arena, point->values, point->count));
    lg_unpack_words(in, point->count, point->slots);
    lg_unpack_words(in, point->count, point->values);
    return lg_unpack_check(in, true);
}

static logit_status_t unpack_path(lg_unpacker_t *in, logit_path_t *path)
{
    const char *json = lg_unpack_string(in);
    LG_CHECK(logit_model_from_json(json, json ? (int64_t)strlen(json) : 0, &path->null));
    lg_unpack_words(in, 1, &path->null->statistics.log_likelihood);
    path->n_points = lg_unpack_count(in);
    LG_CHECK(LG_TAKE(&path->arena, path->lambdas, path->n_points));
    LG_CHECK(LG_TAKE(&path->arena, path->points, path->n_points));
    lg_unpack_words(in, path->n_points, path->lambdas);
    LG_CHECK(lg_unpack_check(in, true));
    for (int64_t m = 0; m < path->n_points; m++) {
        path->points[m] = (lg_point_t){path->lambdas[m]};
        LG_CHECK(unpack_point(in, path, &path->points[m]));
    }
    return LOGIT_OK;
}

logit_status_t logit_path_unpack(const char *bytes, int64_t size, logit_path_t **out)
{
    LG_REQUIRE_OUT(out);
    LG_REQUIRE(bytes);
    lg_unpacker_t in;
    logit_path_t *path;
    LG_CHECK(lg_unpack_start(bytes, size, TAG, &in));
    LG_CHECK(LG_NEW_ZEROED(path, 1));
    const logit_status_t status = unpack_path(&in, path);
    if (status == LOGIT_OK)
        *out = path;
    else
        logit_path_free(path);
    return status;
}
