// A stock keeper that uses the standard containers, streams and exceptions, as a sample of the IR
// that clang emits for everyday C++.
#include <algorithm>
#include <deque>
#include <functional>
#include <iomanip>
#include <iostream>
#include <list>
#include <map>
#include <memory>
#include <numeric>
#include <optional>
#include <set>
#include <sstream>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <variant>
#include <vector>

struct OutOfStock : std::runtime_error {
    OutOfStock(const std::string &name, int missing)
        : std::runtime_error("out of " + name), missing(missing)
    {
    }
    int missing;
};

struct Item {
    std::string name;
    int count = 0;
    double price = 0;
    std::set<std::string> labels;
};

struct Discount {
    virtual ~Discount() = default;
    virtual double apply(const Item &item, int count) const = 0;
};

struct Bulk : Discount {
    double apply(const Item &item, int count) const override
    {
        return item.price * count * (count >= 10 ? 0.9 : 1.0);
    }
};

struct Restock {
    Item item;
};

struct Sale {
    std::string name;
    int count;
};

using Order = std::variant<Restock, Sale>;

class Store {
public:
    explicit Store(std::unique_ptr<Discount> discount) : discount(std::move(discount)) {}

    void on_sale(std::function<void(const Sale &)> listener)
    {
        listeners.push_back(std::move(listener));
    }

    void operator()(const Restock &order)
    {
        auto &known = items[order.item.name];
        if (known)
            known->count += order.item.count;
        else
            known = std::make_shared<Item>(order.item);
    }

    void operator()(const Sale &sale)
    {
        Item &item = *items.at(sale.name);
        if (item.count < sale.count)
            throw OutOfStock(item.name, sale.count - item.count);
        item.count -= sale.count;
        takings[item.name] += discount->apply(item, sale.count);
        for (const auto &listener : listeners)
            listener(sale);
    }

    void report(std::ostream &out) const
    {
        std::vector<std::pair<std::string, double>> rows(takings.begin(), takings.end());
        std::stable_sort(rows.begin(), rows.end(),
                         [](const auto &a, const auto &b) { return a.second > b.second; });
        for (const auto &[name, sum] : rows)
            out << std::setw(12) << name << std::fixed << std::setprecision(2) << sum << '\n';
        out << std::accumulate(rows.begin(), rows.end(), 0.0,
                               [](double sum, const auto &row) { return sum + row.second; })
            << std::endl;
    }

private:
    std::unordered_map<std::string, std::shared_ptr<Item>> items;
    std::map<std::string, double> takings;
    std::list<std::function<void(const Sale &)>> listeners;
    std::unique_ptr<Discount> discount;
};

std::optional<Order> parse_order(const std::string &line)
{
    std::istringstream in(line);
    std::string verb, name, count;
    if (!(in >> verb >> name >> count))
        return std::nullopt;
    if (verb == "sell")
        return Sale{name, std::stoi(count)};
    if (verb != "stock")
        throw std::invalid_argument("unknown order: " + verb);
    Item item{name, std::stoi(count)};
    in >> item.price;
    for (std::string label; in >> label;)
        item.labels.insert(label);
    return Restock{item};
}

int main()
{
    Store store(std::make_unique<Bulk>());
    std::deque<int> recent;
    store.on_sale([&recent](const Sale &sale) {
        recent.push_back(sale.count);
        if (recent.size() > 8)
            recent.pop_front();
    });
    for (std::string line; std::getline(std::cin, line);) {
        try {
            if (auto order = parse_order(line))
                std::visit(store, *order);
        } catch (const OutOfStock &shortage) {
            std::cerr << shortage.what() << " by " << shortage.missing << '\n';
        } catch (const std::logic_error &error) {
            std::cerr << error.what() << '\n';
        }
    }
    store.report(std::cout);
    std::vector<int> sizes(recent.begin(), recent.end());
    std::sort(sizes.begin(), sizes.end());
    return sizes.empty() ? 1 : sizes[sizes.size() / 2] > 100;
}
