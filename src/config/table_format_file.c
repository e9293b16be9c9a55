#include "config/table_format_file.h"

#include "config/format_file.h"

bool table_format_read(const Entry *document, TableFormat *format, GError **error) {
    static const Field fields[] = {FORMAT_FIELDS, {0}};
    return entry_read_fields(document, fields, format, error);
}
