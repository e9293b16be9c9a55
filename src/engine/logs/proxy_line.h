/* engine/logs/proxy_line.h: the request in an access log that has the status before the request. */
#pragma once

#include "engine/logs/record.h"

/* `text` follows the time, in the HTTP log of HAProxy, of an AWS load balancer, or of Gin. */
bool proxy_line_read(Slice text, Request *request);
