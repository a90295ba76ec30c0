/* What lasts through one run of the compiler, over both passes and all their rounds. */
#ifndef RAMET_COST_SESSION_H
#define RAMET_COST_SESSION_H

#include "cost/model.h"

struct session {
    struct cost_model model;
    bool explains;           /* plans get remarks on what was missed */
    uint32_t changes_left;   /* of limit=N */
    struct profile *profile; /* or null */
    double unit_size;        /* as the first pass to ask for the budget found it */
    double spent;            /* of the budget, by both passes */
    uint32_t rounds;         /* of specialization, so far */
};

static inline struct session session_begin(const struct cost_model *model)
{
    struct session session = {*model, false, UINT32_MAX, 0, 0, 0, 0};
    return session;
}

/* The instructions that may still be added. */
static inline double session_budget(struct session *session, double unit_size)
{
    double least = session->model.small_unit * (session->profile ? session->model.trained_room : 1);
    if (!session->unit_size)
        session->unit_size = unit_size > least ? unit_size : least;
    double left = session->model.growth * session->unit_size - session->spent;
    return left > 0 ? left : 0;
}

#endif
