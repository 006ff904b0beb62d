// Containers, strings and handlers: about a thousand instructions at -O2.
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

int count_words(const std::vector<std::string> &words, const std::string &wanted)
{
    std::map<std::string, int> counts;
    for (const std::string &word : words) {
        try {
            counts[word] += std::stoi(word);
        } catch (const std::invalid_argument &) {
            counts[word]++;
        }
    }
    return counts.at(wanted);
}

std::string join_words(const std::vector<std::string> &words)
{
    std::string all;
    for (const std::string &word : words)
        all += word + std::to_string(word.size());
    return all;
}

void add_word(std::vector<std::string> &words, const std::string &word)
{
    if (word.empty())
        throw std::runtime_error("no word after " + words.back());
    words.push_back(word);
}
