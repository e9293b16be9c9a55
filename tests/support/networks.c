#include "support/networks.h"

#include <math.h>

#include "base/json_node.h"
#include "config/config_file.h"
#include "engine/belief/inference.h"
#include "support/check.h"
#include "support/scratch.h"

Config *network_section_config(const char *section, GError **error) {
    g_autoptr(Scratch) scratch = scratch_new();
    g_autofree char *text = g_strconcat("network:\n", section, NULL);
    g_autoptr(Config) config = config_new(0);
    bool read = config_read_file(config, scratch_write(scratch, "culprit.yaml", text), error);
    return read ? g_steal_pointer(&config) : NULL;
}

static double number_of(const JsonNode *node) {
    return node ? g_ascii_strtod(node->text, NULL) : NAN;
}

static double number_at(const JsonNode *object, const char *key) {
    return number_of(json_node_member(object, key));
}

static NodeId id_of(const Network *network, const JsonNode *name) {
    NodeId id = 0;
    while (!g_str_equal(network_node(network, id)->name, name->text)) {
        id++;
    }
    return id;
}

static void node_add(Network *network, const JsonNode *node) {
    const char *name = json_node_member(node, "name")->text;
    const char *form = json_node_member(node, "form")->text;
    const GPtrArray *names = json_node_member(node, "parents")->children;
    const JsonNode *strengths = json_node_member(node, "strengths");
    g_autofree NodeId *parents = g_new(NodeId, names->len);
    g_autofree OrParent *causes = g_new(OrParent, names->len);
    for (guint i = 0; i < names->len; i++) {
        parents[i] = id_of(network, names->pdata[i]);
        causes[i] =
            (OrParent){parents[i], strengths ? number_of(strengths->children->pdata[i]) : 0};
    }
    if (g_str_equal(form, "noisy_or")) {
        network_add_noisy_or(network, name, causes, names->len, number_at(node, "leak"));
        return;
    }
    const GPtrArray *rows = json_node_member(node, "rows")->children;
    g_autofree Beta *betas = g_new(Beta, rows->len);
    g_autofree Gaussian *gaussians = g_new(Gaussian, rows->len);
    for (guint i = 0; i < rows->len; i++) {
        const JsonNode *row = rows->pdata[i];
        betas[i] = (Beta){number_at(row, "anomalous"), number_at(row, "healthy")};
        gaussians[i] = (Gaussian){number_at(row, "mean"), number_at(row, "deviation")};
    }
    if (g_str_equal(form, "table")) {
        network_add_table(network, name, parents, names->len, betas);
    } else {
        network_add_gaussian(network, name, parents, names->len, gaussians);
    }
}

size_t assert_export_holds(const char *json) {
    g_auto(JsonTree) tree = {0};
    assert_true(json_tree_parse(&tree, "the export", json, NULL));
    const GPtrArray *nodes = json_node_member(tree.root, "nodes")->children;
    g_autoptr(Network) network = network_new();
    g_autofree Finding *findings = g_new(Finding, nodes->len);
    for (guint i = 0; i < nodes->len; i++) {
        node_add(network, nodes->pdata[i]);
        findings[i] = (Finding){i, number_at(nodes->pdata[i], "finding")};
    }
    g_auto(Posterior) posterior = {0};
    assert_true(network_infer(network, findings, nodes->len, &posterior, NULL));
    size_t count = 0;
    for (guint i = 0; i < nodes->len; i++) {
        double written = number_at(nodes->pdata[i], "probability");
        if (!isnan(written)) {
            assert_near(posterior.probability[i], written, 1e-9);
            count++;
        }
    }
    return count;
}
