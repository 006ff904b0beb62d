# Writes a module of about `size` instructions in the given `shape`: see ci/scaling.
# Nothing in it folds away, so every pass has the whole of it to work on.

function start() {
    print "define i64 @f(i64 %x0, i64 %n, ptr %p) {\nb0:"
}

function finish(result) {
    print "  ret i64 " result "\n}"
}

function chain(count,    i) {
    start()
    for (i = 1; i <= count; i++) {
        printf "  %%a%d = getelementptr i64, ptr %%p, i64 %d\n", i, i % 97
        printf "  %%l%d = load i64, ptr %%a%d\n", i, i
        printf "  %%m%d = mul i64 %%x%d, %%l%d\n", i, i - 1, i
        printf "  %%x%d = xor i64 %%m%d, %d\n", i, i, i
        printf "  store i64 %%x%d, ptr %%a%d\n", i, i
    }
    finish("%x" count)
}

function diamonds(count,    i) {
    start()
    for (i = 1; i <= count; i++) {
        printf "  %%c%d = icmp ult i64 %%x%d, %%n\n  br i1 %%c%d, label %%t%d, label %%b%d\n", i, i - 1, i, i, i
        printf "t%d:\n  %%y%d = mul i64 %%x%d, %%n\n", i, i, i - 1
        if (i % 2)
            printf "  store i64 %%y%d, ptr %%p\n", i
        printf "  br label %%b%d\nb%d:\n", i, i
        printf "  %%x%d = phi i64 [ %%x%d, %%b%d ], [ %%y%d, %%t%d ]\n", i, i - 1, i - 1, i, i
    }
    finish("%x" count)
}

function variables(count,    i) {
    start()
    for (i = 0; i <= count; i++)
        printf "  %%v%d = alloca i64\n  store i64 %%x0, ptr %%v%d\n", i, i
    for (i = 1; i <= count; i++) {
        printf "  %%l%d = load i64, ptr %%v%d\n  %%c%d = icmp ult i64 %%l%d, %%n\n", i, i - 1, i, i
        printf "  br i1 %%c%d, label %%t%d, label %%b%d\nt%d:\n", i, i, i, i
        printf "  %%y%d = udiv i64 %%n, %%l%d\n  store i64 %%y%d, ptr %%v%d\n", i, i, i, i
        printf "  br label %%b%d\nb%d:\n", i, i
    }
    printf "  %%r = load i64, ptr %%v%d\n", count
    finish("%r")
}

function wide_phi(count,    i) {
    start()
    for (i = 1; i <= count; i++) {
        printf "  %%m%d = mul i64 %%x%d, %%n\n  %%x%d = xor i64 %%m%d, %d\n", i, i - 1, i, i, i
        printf "  %%c%d = icmp ult i64 %%x%d, %%n\n", i, i
        printf "  br i1 %%c%d, label %%join, label %%b%d\nb%d:\n", i, i, i
    }
    printf "  br label %%join\njoin:\n  %%r = phi i64 [ 0, %%b%d ]", count
    for (i = 1; i <= count; i++)
        printf ", [ %%x%d, %%b%d ]", i, i - 1
    print ""
    finish("%r")
}

function many_phis(count,    i) {
    start()
    print "  br label %loop\nloop:"
    for (i = 1; i <= count; i++)
        printf "  %%h%d = phi i64 [ %d, %%b0 ], [ %%x%d, %%loop ]\n", i, i, i
    for (i = 1; i <= count; i++)
        printf "  %%m%d = mul i64 %%h%d, %%n\n  %%x%d = xor i64 %%m%d, %%x%d\n", i, i, i, i, i - 1
    printf "  %%c = icmp ult i64 %%x%d, %%n\n  br i1 %%c, label %%loop, label %%done\ndone:\n", count
    finish("%x" count)
}

function big_switch(count,    i) {
    start()
    print "  switch i64 %x0, label %join ["
    for (i = 1; i <= count; i++)
        printf "    i64 %d, label %%b%d\n", i + int(i / 64) * 1000, i
    print "  ]"
    for (i = 1; i <= count; i++)
        printf "b%d:\n  %%l%d = load i64, ptr %%p\n  %%x%d = mul i64 %%l%d, %d\n  br label %%join\n", i, i, i, i, i
    printf "join:\n  %%r = phi i64 [ 0, %%b0 ]"
    for (i = 1; i <= count; i++)
        printf ", [ %%x%d, %%b%d ]", i, i
    print ""
    finish("%r")
}

function open_loop(i, from) {
    printf "  br label %%h%d\nh%d:\n", i, i
    printf "  %%i%d = phi i64 [ 0, %%%s ], [ %%j%d, %%t%d ]\n", i, from, i, i
    printf "  %%a%d = getelementptr i64, ptr %%p, i64 %%i%d\n  store i64 %%i%d, ptr %%a%d\n", i, i, i, i
}

function close_loop(i) {
    printf "  br label %%t%d\nt%d:\n  %%j%d = add nsw i64 %%i%d, 1\n", i, i, i, i
    printf "  %%c%d = icmp slt i64 %%j%d, %%n\n", i, i
    printf "  br i1 %%c%d, label %%h%d, label %%b%d\nb%d:\n", i, i, i, i
}

function loops(count,    i) {
    start()
    for (i = 1; i <= count; i++) {
        open_loop(i, "b" (i - 1))
        close_loop(i)
    }
    finish("0")
}

function nest(count,    i) {
    start()
    for (i = 1; i <= count; i++)
        open_loop(i, i == 1 ? "b0" : "h" (i - 1))
    for (i = count; i >= 1; i--)
        close_loop(i)
    finish("0")
}

function calls(count,    i) {
    print "define internal i64 @g0(i64 %x, i64 %n) {\n  ret i64 %x\n}"
    for (i = 1; i <= count; i++) {
        printf "define internal i64 @g%d(i64 %%x, i64 %%n) {\n  %%m = mul i64 %%x, %%n\n", i
        printf "  %%y = xor i64 %%m, %d\n  %%r = call i64 @g%d(i64 %%y, i64 %%n)\n  ret i64 %%r\n}\n", i, i - 1
    }
    start()
    for (i = 1; i <= count; i++)
        printf "  %%x%d = call i64 @g%d(i64 %%x%d, i64 %%n)\n", i, i % 2 ? 1 : count, i - 1
    finish("%x" count)
}

BEGIN {
    if (shape == "chain") chain(int(size / 5))
    else if (shape == "diamonds") diamonds(int(size / 5.5))
    else if (shape == "variables") variables(int(size / 8))
    else if (shape == "wide-phi") wide_phi(int(size / 4))
    else if (shape == "many-phis") many_phis(int(size / 3))
    else if (shape == "switch") big_switch(int(size / 3))
    else if (shape == "loops") loops(int(size / 8))
    else if (shape == "nest") nest(int(size / 8))
    else if (shape == "calls") calls(int(size / 5))
    else {
        print "unknown shape: " shape > "/dev/stderr"
        exit 2
    }
}
