/* base/json_node.h: one JSON value as a tree, built from a reader's events.
 *
 * It is one value of a stream, within the reader's limits. yajl's own tree takes only a whole text,
 * and overflows the stack on deep nesting. */
#pragma once

#include "base/json_reader.h"

typedef struct JsonNode JsonNode;
struct JsonNode {
    JsonEventKind kind;  /* a scalar's, JSON_OBJECT_START or JSON_ARRAY_START */
    char *key;           /* NULL unless it is a member of an object */
    char *text;          /* of a scalar, in valid UTF-8; empty otherwise */
    GPtrArray *children; /* of JsonNode; NULL for a scalar */
    JsonNode *parent;
};

/* NULL if `object` has no such member, or if it is null. */
const JsonNode *json_node_member(const JsonNode *object, const char *key);

/* The text of an object's member; empty if there is none. `object` may be NULL. */
const char *json_member_text(const JsonNode *object, const char *key);

/* How many children it has; 0 for NULL, or a scalar. */
size_t json_child_count(const JsonNode *node);

/* The child at `index` of a node that has one. */
const JsonNode *json_item(const JsonNode *node, size_t index);

/* Start with all zeros. */
typedef struct {
    JsonNode *root;
    JsonNode *open; /* the innermost container that has not ended */
    char *key;      /* of the next node */
} JsonTree;

/* Leaves the tree ready for another value. */
void json_tree_clear(JsonTree *tree);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(JsonTree, json_tree_clear)

/* Returns true when the event completes `root`. An event after that starts a new one. */
bool json_tree_add(JsonTree *tree, const JsonEvent *event);

bool json_tree_parse(JsonTree *tree, const char *name, const char *text, GError **error);
