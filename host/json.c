#include "host/json.h"

#include "optimizer/support/text.h"

#include <string.h>

json_t *json_text(const char *bytes, size_t length)
{
    json_t *string = json_stringn(length ? bytes : "", length);
    if (string)
        return string;
    Text escaped = {0};
    for (size_t i = 0; i < length; i++) {
        if (bytes[i] & 0x80)
            text_format(&escaped, "\\%02X", (unsigned char)bytes[i]);
        else
            text_add_char(&escaped, bytes[i]);
    }
    string = json_stringn(escaped.bytes, escaped.length);
    text_free(&escaped);
    return string;
}

json_t *json_c_string(const char *string)
{
    return json_text(string, strlen(string));
}

const char *json_string_at(const json_t *object, const char *key)
{
    const char *string = json_string_value(json_object_get(object, key));
    return string ? string : "";
}
