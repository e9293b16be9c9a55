/* engine/belief/graph_search.h: the components that one reaches, however indirectly. */
#pragma once

#include "engine/belief/views.h"

typedef enum {
    FOLLOW_CALLERS,
    FOLLOW_CALLEES,
    FOLLOW_DEPENDENCIES, /* callees and hosts */
} GraphDirection;

/* The result of the last search, and the workspace of the next. Borrows the view. */
typedef struct {
    const SystemView *view;
    GArray *reached;  /* size_t: components, the start first */
    bool *is_reached; /* per component */
} GraphSearch;

GraphSearch graph_search_make(const SystemView *view);
void graph_search_clear(GraphSearch *search);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(GraphSearch, graph_search_clear)

/* Breadth first, and linear in what it reaches. */
void graph_search_run(GraphSearch *search, size_t start, GraphDirection direction);
