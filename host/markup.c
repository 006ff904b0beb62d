#include "host/markup.h"

#include "host/json.h"

#include <stdbool.h>
#include <string.h>

static void add_visibly(Text *out, char c)
{
    bool is_control = ((unsigned char)c < ' ' && c != '\n' && c != '\t') || c == 0x7f;
    if (is_control)
        text_format(out, "\\%02X", (unsigned char)c);
    else
        text_add_char(out, c);
}

void markup_escape(Text *out, const char *text)
{
    json_t *valid_utf8 = json_c_string(text);
    for (const char *c = json_string_value(valid_utf8); *c; c++) {
        if (strchr("<>&\"'", *c))
            text_format(out, "&#%d;", *c);
        else
            add_visibly(out, *c);
    }
    json_decref(valid_utf8);
}

void terminal_escape(Text *out, const char *text)
{
    for (const char *c = text; *c; c++)
        add_visibly(out, *c);
}

void markup_element(Text *out, const char *tag, const char *text)
{
    text_format(out, "<%s>", tag);
    markup_escape(out, text ? text : "");
    text_format(out, "</%s>", tag);
}

static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n"
    "<meta http-equiv=\"Content-Security-Policy\" "
    "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
    "<style>\n"
    ":root{color-scheme:light dark;--line:#8885;--wash:#8881;--ink:#3b78c4}\n"
    "body{font:15px/1.5 system-ui,sans-serif;max-width:78rem;margin:2rem auto;padding:0 1rem}\n"
    "h3,td,dd{overflow-wrap:anywhere}h4,figure,pre{margin:.3rem 0}\n"
    "pre{font-size:13px;background:var(--wash);padding:.6rem;overflow:auto;max-height:32rem}\n"
    "table{border-collapse:collapse}\n"
    "th,td{text-align:left;vertical-align:top;padding:.25rem 1.2rem .25rem 0;"
    "border-bottom:1px solid var(--line)}\n"
    "th{white-space:nowrap}td code{white-space:pre-wrap}\n";

void markup_start_page(Text *out, const char *title, const char *style)
{
    text_format(out, "%s%s</style>\n", head, style);
    markup_element(out, "title", title);
    markup_element(out, "h1", title);
    text_add_char(out, '\n');
}
