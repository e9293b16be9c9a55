#include "engine/slo/parser.h"

#include "base/error.h"
#include "base/text.h"

const char *parser_skip_spaces(Parser *parser) {
    return parser->at += strspn(parser->at, " \t\r\n");
}

bool parser_accept(Parser *parser, const char *token) {
    size_t length = strlen(token);
    if (g_ascii_strncasecmp(parser_skip_spaces(parser), token, length) != 0 ||
        (g_ascii_isalpha(token[0]) && selector_is_word_byte(parser->at[length]))) {
        return false;
    }
    parser->at += length;
    return true;
}

Operand *parser_expected(Parser *parser, const char *what) {
    g_autofree char *rest = text_excerpt(parser_skip_spaces(parser), -1);
    if (*rest) {
        error_set(parser->error, ERROR_INPUT, "expected %s at \"%s\"", what, rest);
    } else {
        error_set(parser->error, ERROR_INPUT, "expected %s at the end", what);
    }
    return NULL;
}

bool parser_is_value(Parser *parser, const Operand *operand) {
    return operand && (operand->len > 0 ||
                       error_set(parser->error, ERROR_INPUT,
                                 "a comparison is not a number: join comparisons with and, or"));
}

bool parser_require(Parser *parser, const char *token) {
    g_autofree char *quoted = g_strdup_printf("\"%s\"", token);
    return parser_accept(parser, token) || parser_expected(parser, quoted);
}
