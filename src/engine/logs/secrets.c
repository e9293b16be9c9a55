/* A secret is known by what introduces it, such as "password=", or by its own shape. In each
 * pattern, \K ends the part that stays. Random-looking text as such is left alone: a request's id
 * or a commit's hash is what the reader came for. */
#include "engine/logs/secrets.h"

/* Ends a key, as in "db_password", "X-Api-Key" and "accessToken". */
#define KEY                                                                                        \
    "(?i:pass(?:w(?:or)?d|phrase|code)|(?<![a-z])(?:pass|pwd|pw|otp|sig|auth)|_pwd|secret|token|"  \
    "credentials?"                                                                                 \
    "|(?:api|access|secret|private|account|signing|licen[cs]e|encryption)[ "                       \
    "_-]?key(?:_?id)?|(?<=[?&])key"                                                                \
    "|signature|sess(?:ion)?[_-]?id|jwt)"
/* Also within JSON that is itself quoted, and in a line that was cut short. */
#define QUOTED                                                                                     \
    "(?:\\\\\"\\K(?:(?!\\\\\").)++|\"\\K(?:[^\"\\\\\\n]|\\\\.)++|'\\K(?:[^'\\\\\\n]|\\\\.)++)"
#define VALUE "(?:" QUOTED "|\\K(?!\\\\?[\"'])(?:[^\\s&,;\"]|[&,;](?![\\w.-]+=|[\\s\"]|$))++)"
#define IS "\\\\?[\"']?[ ]?(?:=>|[=:]|%3[Dd])[ \\t]?"
#define NO_WORD_BEFORE "(?<![\\w-])"

static const char PATTERN[] =
    /* MySQL's "(using password: YES)" and sudo's "PWD=/root" tell no secret. */
    "(?:using password: (?:YES|NO)|PWD=/)(*SKIP)(*FAIL)"
    "|-----BEGIN [A-Z ]*PRIVATE KEY-----\\K(?s:.*?)(?=-----END|\\z)"
    "|(?i:authorization|cookie)" IS "\\[?(?:" QUOTED
    "|(?:(?i:bearer|basic|token|digest) )?\\K[^\\n\"]++)"
    "|" KEY IS VALUE "|(?<!\\S)--?[\\w-]{0,20}" KEY " (?!-)" VALUE
    "|(?i:identified by|password) (?=[\"'])" QUOTED "|(?i:with password|password is) "
    "\\K(?!incorrect|invalid|wrong|required|missing|expired|empty|too |not )\\S++"
    "|<\\w{0,20}" KEY ">\\K[^<]++"
    /* After a mere space, only what does not look like a word. */
    "|(?:" KEY "|(?i:bearer)|Basic) \\K(?=[\\w.~+/=-]*[0-9=])[\\w.~+/=!@#$%^*-]{6,}+"
    "|(?i:bearer) \\K[\\w.~+/=-]{16,}+"
    /* A URL's password, which may hold a slash unless it looks like a port; and Go's form. */
    "|://[^\\s:/@[]*+:\\K(?:(?!\\d++/)[^\\s\"]+|[^\\s/]+)(?=@)"
    "|" NO_WORD_BEFORE "[\\w-]++:\\K[^\\s\"]+(?=@(?:tcp|unix)\\()"
    /* Command lines, as sudo and cron log them. */
    "|(?:mysql|mariadb)(?:-?dump|-?admin)?(?: (?!-p)[\\w.=/:-]++){0,12}+ -p" VALUE
    "|(?:sshpass -p|redis-cli(?: (?!-a)[\\w.=/:-]++){0,12}+ -a) " VALUE
    "|(?<!\\S)(?:-u|--user)[ =][\"']?[A-Za-z][\\w.-]*+:\\K[^\\s\"']++"
    "|hooks\\.slack\\.com/services/\\K[\\w/]++"
    "|" NO_WORD_BEFORE "(?:eyJ[\\w-]{8,}+(?:\\.[\\w-]*+){0,4}"
    "|(?:gh[pousr]_|github_pat_|glpat-|glsa_|xox[abeprs]-|[sr]k_(?:live|test)_|sk-|npm_|hvs\\.|"
    "AIza)[\\w-]{16,}+"
    "|A[KS]IA[A-Z0-9]{16})"
    /* An address; but a systemd unit, such as user@x.service, is none. */
    "|(?<![\\w.+\\x80-\\xff-])[\\w.+\\x80-\\xff-]{1,64}(?:@|%40)(?:[\\w\\x80-\\xff-]++\\.)+"
    "(?!(?:service|socket|timer|slice|mount)\\b)[A-Za-z]{2,}+(?!\\w)";

static const GRegex *secrets_regex(void) {
    static GRegex *regex;
    if (g_once_init_enter(&regex)) {
        g_once_init_leave(&regex, g_regex_new(PATTERN, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL));
    }
    return regex;
}

char *secrets_mask(Slice text, const char *mask) {
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match_full(secrets_regex(), text.at, (gssize)slice_length(text), 0, 0, &match,
                            NULL)) {
        return NULL;
    }
    GString *masked = g_string_new(NULL);
    int kept = 0;
    do {
        int start = 0;
        int end = 0;
        g_match_info_fetch_pos(match, 0, &start, &end);
        g_string_append(g_string_append_len(masked, text.at + kept, start - kept), mask);
        kept = end;
    } while (g_match_info_next(match, NULL));
    return g_string_free(g_string_append_len(masked, text.at + kept, text.end - text.at - kept),
                         false);
}

void secrets_hide(GString *text) {
    g_string_truncate(text, SECRETS_MOST_BYTES);
    g_autofree char *masked = secrets_mask((Slice){text->str, text->str + text->len}, SECRET_MASK);
    if (masked) {
        g_string_assign(text, masked);
    }
}
