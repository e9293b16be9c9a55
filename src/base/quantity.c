#include "base/quantity.h"

#include <math.h>

typedef struct {
    double size;
    const char *symbol;
} Multiple;

/* Each is ascending, and ends with a NULL symbol. */
static const Multiple TIMES[] = {{1e-9, " ns"}, {1e-6, " µs"}, {1e-3, " ms"}, {1, " s"},
                                 {60, " min"},  {3600, " h"},  {86400, " d"}, {0, NULL}};
static const Multiple SIZES[] = {{1, " B"},        {0x1p10, " KiB"}, {0x1p20, " MiB"},
                                 {0x1p30, " GiB"}, {0x1p40, " TiB"}, {0, NULL}};
static const Multiple COUNTS[] = {{1, ""},    {1e3, "k"},  {1e6, "M"},
                                  {1e9, "G"}, {1e12, "T"}, {0, NULL}};
static const Multiple PERCENT[] = {{0.01, "%"}, {0, NULL}};

static char *with_digits(double value, int digits, const char *symbol, const char *period) {
    char format[16];
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    bool is_whole = fabs(value) >= 999.5 && fabs(value) < 1e6;
    g_snprintf(format, sizeof format, "%%.%d%c", is_whole ? 0 : digits, is_whole ? 'f' : 'g');
    g_ascii_formatd(number, sizeof number, format, value == 0 ? 0 : value);
    return g_strconcat(number, symbol, period, NULL);
}

/* 99.95% must not read as 100%, nor an availability of 0.9995 as 1. */
static int digits_to_tell_from_all(double value) {
    double shortfall = 1 - value / (value > 1 ? 100 : 1);
    return shortfall > 1e-6 && shortfall < 0.01 ? 2 + (int)-log10(shortfall) : 3;
}

char *quantity_format(double value, Unit unit) {
    static const Multiple *const multiples[] = {
        [DIMENSION_NONE] = COUNTS,
        [DIMENSION_TIME] = TIMES,
        [DIMENSION_BYTES] = SIZES,
        [DIMENSION_RATIO] = PERCENT,
    };
    if (isnan(value)) {
        return g_strdup("no data");
    }
    if (isinf(value) || fabsf((float)value) == (float)VALUE_INFINITE) {
        return g_strdup(value > 0 ? "+Inf" : "-Inf");
    }
    value *= unit.scale;
    const char *period = unit.per_second ? "/s" : "";
    if (unit.per_second && unit.dimension == DIMENSION_NONE && fabs(unit.scale * 60 - 1) < 1e-9) {
        value *= 60;
        period = "/min";
    }
    /* What would round up to the next multiple is shown in it. */
    double size = value == 0 ? 1 : fabs(value) * 1.0005;
    const Multiple *multiple = multiples[unit.dimension];
    while (multiple[1].symbol && size >= multiple[1].size) {
        multiple++;
    }
    value /= multiple->size;
    bool may_be_share = multiple->size <= 1 && !unit.per_second &&
                        (unit.dimension == DIMENSION_RATIO || unit.dimension == DIMENSION_NONE);
    return with_digits(value, may_be_share ? digits_to_tell_from_all(value) : 3, multiple->symbol,
                       period);
}
