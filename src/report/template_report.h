/* report/template_report.h: the templates of some logs, the commonest first. */
#pragma once

#include "base/notices.h"
#include "engine/logs/digest.h"
#include "report/page.h"

/* `digest` is finished. */
void templates_write_text(Page *page, const LogDigest *digest);

/* The caller frees it. */
char *templates_json(const LogDigest *digest, const Notices *notices);
