/* A projection meets the fit's members. */
#include "analysis/map/project.h"

#include "analysis/map/placement.h"
#include "analysis/map/retyping.h"
#include "base/sizes.h"

#include <math.h>
#include <string.h>

/* Scores that differ by less than this share of the radius come from the same calls. */
static const double SAME_SCORE = 1e-5;

typedef struct {
    const ep_members *members;
    const ep_map *map; /* the members' */
    ep_retyping retyping;
    ep_names names;  /* each member's IID and FID_IID */
    int64_t *bearer; /* per name: its member, or -1 if several have it */
    bool *given;     /* per member: it is in the input again */
    bool *doubled;   /* per member: a sample of the input has its FID and IID */
    ep_pool pool;
} roster;

static void roster_free(roster *self) {
    ep_names_free(&self->names);
    ep_pool_free(&self->pool);
}

void ep_members_free(ep_members *members) {
    ep_map_free(&members->map);
}

const char *ep_beside_model(const char *model, const char *suffix, ep_pool *pool) {
    const char *dot = strrchr(model, '.');
    if (!dot || strcmp(dot, ".model") != 0)
        return NULL;
    return ep_format(pool, "%.*s%s", ep_int(dot - model), model, suffix);
}

static void copy_place(const ep_map *from, int64_t i, ep_map *to, int64_t j) {
    size_t bytes = to->axes * sizeof(double);
    to->entry[j].role = from->entry[i].role;
    to->entry[j].reason = ep_format(&to->pool, "%s", from->entry[i].reason);
    memcpy(ep_dense_row(to->position, j), ep_dense_row(from->position, i), bytes);
    memcpy(ep_dense_row(to->error, j), ep_dense_row(from->error, i), bytes);
}

static bool is_score(const double *values, const double *score, int64_t axes, double radius) {
    for (int64_t a = 0; a < axes; a++)
        if (!(fabs(values[a] - score[a]) <= SAME_SCORE * radius))
            return false;
    return true;
}

/* A score is a sum with missing calls at the mean, or else a least-squares solution. Beyond the
 * leading axes, that depends on axes which the model may lack. */
static bool has_same_calls(const ep_projection *projection, int64_t i, const ep_members *members,
                           int64_t member) {
    const ep_model *model = &projection->model;
    const double *sum = ep_dense_row(projection->scores, i), *solution = sum + model->axes;
    const double *score = ep_dense_row(members->scores, member);
    int64_t leading = ep_leading_axes(model), called = projection->map.entry[i].called;
    return is_score(sum, score, model->axes, model->scale.radius) ||
           (called < model->markers && called == members->map.entry[member].called &&
            is_score(solution, score, leading > 0 ? leading : model->axes, model->scale.radius));
}

/* PLINK joins the two IDs with _ in a VCF, and EIGENSOFT with a colon. `fid` may be NULL. */
static char *joined_name(ep_pool *pool, const char *fid, const char *iid) {
    char *name = ep_format(pool, "%s%s%s", fid ? fid : "", fid ? "_" : "", iid);
    for (char *at = name; at && (at = strchr(at, ':'));)
        *at = '_';
    return name;
}

static int index_members(roster *self, ep_error *err) {
    for (int64_t i = 0; i < 2 * self->map->count; i++) {
        EP_SCOPED ep_pool scratch = {0};
        const ep_map_entry *entry = &self->map->entry[i / 2];
        const char *name = joined_name(&scratch, i % 2 ? entry->fid : NULL, entry->iid);
        int64_t known = self->names.count, number;
        if (ep_pool_check(&scratch, err) || ep_names_intern(&self->names, name, &number, err))
            return 1;
        self->bearer[number] = number < known ? -1 : i / 2;
    }
    return 0;
}

/* Sets *member to the one with the sample's FID and IID, or else with its IID alone; or to -1. */
static int find_namesake(const roster *self, const ep_map_entry *entry, int64_t *member,
                         ep_error *err) {
    EP_SCOPED ep_pool scratch = {0};
    const char *names[] = {joined_name(&scratch, entry->fid, entry->iid),
                           joined_name(&scratch, NULL, entry->iid)};
    if (ep_pool_check(&scratch, err))
        return 1;
    *member = -1;
    for (int n = 0; n < EP_COUNT(names) && *member < 0; n++) {
        int64_t number = ep_names_find(&self->names, names[n]);
        *member = number < 0 ? -1 : self->bearer[number];
    }
    return 0;
}

static bool is_member(const roster *self, int64_t i) {
    return i < self->retyping.model->members;
}

static int recognise(roster *self, ep_projection *projection, ep_error *err) {
    ep_map *map = &projection->map;
    int64_t namesakes = 0;
    for (int64_t i = 0; i < map->count; i++) {
        ep_map_entry *entry = &map->entry[i];
        int64_t member;
        if (find_namesake(self, entry, &member, err))
            return 1;
        if (member < 0)
            continue;
        self->doubled[member] |= strcmp(entry->fid, self->map->entry[member].fid) == 0 &&
                                 strcmp(entry->iid, self->map->entry[member].iid) == 0;
        bool same_calls = has_same_calls(projection, i, self->members, member);
        if (!same_calls && !(entry->role == EP_ROLE_PLACED &&
                             ep_is_retyped(&self->retyping, self->members, member, map, i))) {
            bool namesake = entry->role == EP_ROLE_PLACED && is_member(self, member);
            namesakes += namesake;
            entry->reason = namesake ? "member_id_only" : entry->reason;
            continue;
        }
        copy_place(self->map, member, map, i);
        if (!same_calls && is_member(self, member))
            entry->reason = "member_other_calls";
        if (!entry->group && self->map->entry[member].group)
            entry->group = ep_format(&map->pool, "%s", self->map->entry[member].group);
        self->given[member] = true;
    }
    if (namesakes > 0)
        ep_log_note(projection->grid.log,
                    "Samples that have a member's ID, but whose calls do not show them to be that "
                    "member, are placed as newcomers: %s here.",
                    ep_count_text(namesakes).text);
    return ep_pool_check(&map->pool, err);
}

static int keep_others(const roster *self, ep_projection *projection, ep_error *err) {
    ep_map *members = &projection->members;
    int64_t count = 0;
    for (int64_t i = 0; is_member(self, i); i++)
        count += !self->given[i];
    if (ep_map_start(members, count, self->map->axes, err))
        return 1;
    members->scale = projection->model.scale;
    for (int64_t i = 0, j = 0; is_member(self, i); i++) {
        const ep_map_entry *entry = &self->map->entry[i];
        if (self->given[i])
            continue;
        members->entry[j] = (ep_map_entry){
            .fid = ep_format(&members->pool, "%s", entry->fid),
            .iid = ep_format(&members->pool, "%s%s", entry->iid, self->doubled[i] ? ".member" : ""),
            .group = entry->group ? ep_format(&members->pool, "%s", entry->group) : NULL,
            .called = entry->called};
        copy_place(self->map, i, members, j++);
    }
    return ep_pool_check(&members->pool, err);
}

int ep_projection_meet(ep_projection *projection, const ep_members *members, ep_error *err) {
    EP_CLEANUP(roster_free) roster self = {.members = members, .map = &members->map};
    int64_t count = members->map.count;
    self.bearer = ep_alloc(&self.pool, 2 * count, sizeof *self.bearer);
    self.doubled = ep_alloc(&self.pool, count, sizeof *self.doubled);
    self.given = ep_alloc(&self.pool, count, sizeof *self.given);
    return ep_retyping_init(&self.retyping, &projection->model, &self.pool, err) ||
           index_members(&self, err) || recognise(&self, projection, err) ||
           keep_others(&self, projection, err);
}
