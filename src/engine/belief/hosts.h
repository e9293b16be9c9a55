/* engine/belief/hosts.h: in a generated network, machines and their tenants; and the components
 * that are only in the data because one server holds a whole site's. */
#pragma once

#include "engine/belief/causes.h"

/* Once every component has its origins. `situation` must outlive it. */
Hosts *hosts_draft(Draft *draft, const Situation *situation, const CauseNodes *nodes);
void hosts_free(Hosts *hosts);

/* These add causes to the draft's next effect: the component's being slow or failing, and its
 * showing a signal. */
void hosts_affect(Draft *draft, const Hosts *hosts, size_t component, SymptomKind kind);
void hosts_show(Draft *draft, const Hosts *hosts, size_t component, Signal signal);

/* Whether nothing that the SLO's component is known to depend on leads to it. Its readings then
 * say nothing of this incident, however plain they are. */
bool hosts_rule_out(const Hosts *hosts, size_t component);

/* The chance that one of its signals shows something that has no bearing on the incident. */
double hosts_coincidence(const Hosts *hosts, size_t component);
