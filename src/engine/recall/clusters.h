/* engine/recall/clusters.h: which past incidents are the same problem. */
#pragma once

#include "engine/recall/past_incidents.h"

/* For each past incident, the first incident of its cluster, which has the cluster's label
 * if there is one. Incidents with one label are one cluster, and the others join the cluster that
 * they resemble. A window that seemed healthy joins only a labelled one, and else gets NULL. Linear
 * time. The caller frees the array. */
const PastIncident **past_incidents_cluster(const PastIncidents *past);
