/* cli/commands.h: the subcommands. `argv` starts with the command's name and ends with NULL. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef bool Command(char **argv, GError **error);

Command diagnose_command;
Command inspect_command;
Command logs_command;
Command annotate_command;
Command incidents_command;
Command problem_command;
Command why_command;
Command mcp_command;
Command export_command;
Command import_command;
Command replay_command;
Command mrc_command;
Command serve_command;
Command correlations_command;
Command drill_command;
Command train_command;
Command beliefs_command;
Command init_command;
