/* A bundle from --save, to its report. */
#include "fuzz/fuzz.h"
#include "ingest/bundle/bundle.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(Config) config = config_new(FUZZ_NOW_MS);
    GError *error = NULL;
    g_autoptr(FetchResult) fetch_result = bundle_read(fuzz_file(data, size), config, &error);
    g_auto(FetchTerms) terms = fetch_terms_of(config);
    g_autoptr(Observations) observations =
        fetch_result ? fetch_result_observe(fetch_result, &terms, config, NULL, &error) : NULL;
    if (fuzz_settle(observations, &error)) {
        fuzz_diagnose(observations, config);
    }
    return 0;
}
