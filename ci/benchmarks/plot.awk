# Reads lines of SERIES|compile seconds|relative run time, and draws them as SVG on logarithmic
# axes: a small dot for each line, and a labelled one for each series' geometric mean.
function x_of(seconds) { return 70 + 550 * log(seconds / 0.0001) / log(10000) }
function y_of(ratio) { return 340 - 320 * log(ratio / 0.5) / log(32) }

function label(x, y, anchor, words, more) {
    printf "<text x=\"%.0f\" y=\"%.0f\" text-anchor=\"%s\"%s>%s</text>\n", x, y, anchor, more, words
}

function dot(x, y, radius, series, more) {
    printf "<circle cx=\"%.0f\" cy=\"%.0f\" r=\"%d\" fill=\"%s\" %s/>\n", x, y, radius,
        colour[number[series]], more
}

BEGIN {
    split("#56b4e9 #009e73 #0072b2 #e69f00 #d55e00", colour, " ")
    print "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 640 390\"" \
        " font-family=\"sans-serif\" font-size=\"13\">"
    print "<rect width=\"640\" height=\"390\" fill=\"white\"/>"
    for (seconds = 0.0001; seconds < 2; seconds *= 10) {
        printf "<path d=\"M%.0f 20V340\" stroke=\"#ddd\"/>\n", x_of(seconds)
        label(x_of(seconds), 358, "middle", seconds * 1000)
    }
    for (ratio = 0.5; ratio <= 16; ratio *= 2) {
        printf "<path d=\"M70 %.0fH620\" stroke=\"#ddd\"/>\n", y_of(ratio)
        label(62, y_of(ratio) + 4, "end", ratio "x")
    }
    label(345, 380, "middle", "compile time, ms")
    label(-180, 18, "middle", "run time against clang-22 -O2", " transform=\"rotate(-90)\"")
}

{
    if (!($1 in number))
        name[number[$1] = ++series] = $1
    count[$1]++
    xs[$1] += x_of($2)
    ys[$1] += y_of($3)
    dot(x_of($2), y_of($3), 2, $1, "opacity=\"0.5\"")
}

END {
    for (i = 1; i <= series; i++) {
        x = xs[name[i]] / count[name[i]]
        y = ys[name[i]] / count[name[i]]
        dot(x, y, 6, name[i], "stroke=\"black\"")
        label(x, y + (i % 2 ? 22 : -12), "middle", name[i], " font-weight=\"bold\"")
    }
    print "</svg>"
}
