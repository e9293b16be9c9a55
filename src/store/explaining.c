#include "store/explaining.h"

Explanation *store_explain(Store *store G_GNUC_UNUSED, const Diagnosis *diagnosis,
                           const char *component, GError **error) {
    return explanation_new(diagnosis, component, error);
}
