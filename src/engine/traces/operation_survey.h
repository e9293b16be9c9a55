/* engine/traces/operation_survey.h: what whole traces teach about each operation, for reading those
 * that lack a span or a kind. A call that got no answer names only an address; other traces show
 * which service is there. */
#pragma once

#include "engine/traces/span_tree.h"

typedef struct {
    const char *service; /* all interned */
    const char *name;    /* OTHER_NAME for the rare ones of a service that has very many */
    const char *callee;  /* whom it calls when no server's span says so; or NULL */
    bool is_call;        /* though its spans have no kind */
    bool is_inner;       /* it is no request, though a span of it may lack its parent */
} OperationRole;

/* Not thread-safe. Its result does not depend on the order of the traces. */
typedef struct OperationSurvey OperationSurvey;

OperationSurvey *operation_survey_new(void);
void operation_survey_free(OperationSurvey *survey);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OperationSurvey, operation_survey_free)

void operation_survey_add(OperationSurvey *survey, const SpanTree *tree);
void operation_survey_absorb(OperationSurvey *survey, const OperationSurvey *other);

/* One for each of the catalog's operations. The caller frees them. */
OperationRole *operation_survey_roles(OperationSurvey *survey, const SpanCatalog *catalog);
