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
