/* support/cluster.h: real NATS servers with JetStream, on free ports of loopback. */
#pragma once

#include <nats/nats.h>

#include "support/scratch.h"

typedef struct Cluster Cluster;

/* One server, or three in a cluster; returns once they listen. They run in `folder`, and `config`
 * is added to each one's file. */
Cluster *cluster_start(const char *folder, size_t count, const char *config);
void cluster_free(Cluster *cluster);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Cluster, cluster_free)

/* For culprit.yaml: "[127.0.0.1:PORT, ...]". */
const char *cluster_urls(const Cluster *cluster);

/* With SIGKILL. */
void cluster_kill(Cluster *cluster, size_t node);

/* On the same port; with the data that it had, unless `wiped`. */
void cluster_restart(Cluster *cluster, size_t node, bool wiped);

/* The node that leads the stream, once one does; 0 for a lone server that has it. */
size_t cluster_leader(const Cluster *cluster, const char *stream);

/* The caller destroys it. */
natsConnection *cluster_connect(const Cluster *cluster);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(natsConnection, natsConnection_Destroy)

/* A Teller for workers whose notices no test reads. */
void tell_nobody(const char *kind, const char *text);
