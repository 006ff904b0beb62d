/* Names and program output are arbitrary bytes, and JSON strings are not. */
#ifndef ASSAY_HOST_JSON_H
#define ASSAY_HOST_JSON_H

#include <jansson.h>

/* Never NULL: text that is not UTF-8 has its bytes above 127 written as \XX, as in IR. */
json_t *json_text(const char *bytes, size_t length);
json_t *json_c_string(const char *string);
/* "" if `object` has no such string. */
const char *json_string_at(const json_t *object, const char *key);

#endif
