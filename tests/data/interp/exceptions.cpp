// Throws and catches in every way that the interpreter models. It must print what clang's build does.
#include <cstdio>
#include <functional>
#include <iostream>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

struct Guard {
    const char *name;
    ~Guard() { std::printf("leave %s\n", name); }
};

struct Code {
    int code = 7;
    virtual ~Code() { std::puts("code gone"); }
};

struct Place {
    int line = 40;
};

struct Failure : std::runtime_error, virtual Code, Place {
    explicit Failure(int n) : std::runtime_error("failure number " + std::to_string(n) + " of many") {}
};

static int descend(int depth, const std::function<void()> &bottom)
{
    Guard guard{depth % 2 ? "odd" : "even"};
    if (!depth)
        bottom();
    try {
        return descend(depth - 1, bottom) + 1;
    } catch (float) {
        return -1;
    }
}

static void attempt(const std::function<void()> &bottom)
{
    static std::string prefix = "caught";
    try {
        try {
            descend(2, bottom);
        } catch (const Place &place) {
            std::cout << prefix << " line " << place.line << std::endl;
            throw;
        }
    } catch (Code &code) {
        std::cout << "code " << code.code << ' ' << dynamic_cast<Failure &>(code).what() << '\n';
    } catch (const std::logic_error &error) {
        std::cout << "logic: " << error.what() << '\n';
    } catch (const std::exception &error) {
        std::cout << "other: " << error.what() << '\n';
    } catch (int number) {
        std::cout << number << ' ' << number * 0.5 << ' ' << sizeof number << '\n';
    } catch (const char *text) {
        std::puts(text);
    } catch (const Place *place) {
        std::printf("pointer %d\n", place->line);
    } catch (...) {
        std::puts("something");
    }
}

int main(int argc, char **)
{
    attempt([] { throw 3; });
    attempt([] { throw "text"; });
    attempt([] { throw 2.5; });
    attempt([] { throw Failure(12); });
    attempt([] { throw std::overflow_error("too much"); });
    attempt([] { std::vector<int>(3).at(5) = 1; });
    attempt([] { std::function<void()>()(); });
    auto kept = std::make_unique<Failure>(1);
    attempt([&] { throw kept.get(); });
    if (argc > 1)
        throw Place();
    return 5;
}
