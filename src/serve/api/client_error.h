/* serve/api/client_error.h: an error in words for a client, who has no command line. */
#pragma once

/* Without the store's path, and without the remedies that name a flag or a command. NULL for NULL;
 * the caller frees it. */
char *client_error(const char *message, const char *store_path);
