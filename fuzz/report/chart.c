#include "fuzz/report/chart.h"

enum { WIDTH = 300, HEIGHT = 130, TOP = 6, BASE = 110 };

static double field(const json_t *samples, size_t index, const char *key)
{
    return json_number_value(json_object_get(json_array_get(samples, index), key));
}

void report_chart(Text *out, const json_t *samples, const char *key, const char *title)
{
    size_t count = json_array_size(samples);
    double seconds = field(samples, count - 1, "seconds"), last = field(samples, count - 1, key);
    double highest = 1;
    for (size_t i = 0; i < count; i++)
        highest = MAX(highest, field(samples, i, key));
    text_format(out,
                "<figure><figcaption>%s <b>%.0f</b></figcaption>"
                "<svg viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"%s over time\">"
                "<path d=\"M0,%d",
                title, last, WIDTH, HEIGHT, title, BASE);
    for (size_t i = 0; seconds > 0 && i < count; i++)
        text_format(out, " %.1f,%.1f", field(samples, i, "seconds") / seconds * (double)WIDTH,
                    (double)BASE - field(samples, i, key) / highest * (BASE - TOP));
    text_format(out,
                " %d,%dZ\"/><text y=\"%d\">0</text>"
                "<text x=\"%d\" y=\"%d\" text-anchor=\"end\">%.0f s</text></svg></figure>\n",
                WIDTH, BASE, HEIGHT - 4, WIDTH, HEIGHT - 4, seconds);
}
