/* serve/fleet/envoy.h: one shard's dealings with the other shards of its instance. Thread-safe.
 *
 * They use subjects of that instance alone, and no stream: a question is asked until it is
 * answered, and a segmentation notice that is lost costs at most a model. */
#pragma once

#include "engine/diagnosis/shard_findings.h"
#include "serve/fleet/worker.h"

typedef struct Envoy Envoy;

/* `config` has taken a shard. */
Envoy *envoy_new(FleetWorker *worker, const Config *config);

/* For the config's DiagnoseOptions. It lives as long as the envoy. */
Peers *envoy_peers(Envoy *envoy);

/* Starts a thread that listens and answers whenever `service` is on duty. `neighbours` are all of
 * this worker's envoys, or NULLs; start them all before any service. */
void envoy_start(Envoy *envoy, Service *service, const GPtrArray *neighbours);

/* Once the worker is stopping: join it, free every service, and then free it. */
void envoy_join(Envoy *envoy);
void envoy_free(Envoy *envoy);
