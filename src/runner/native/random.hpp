// Is found in place of <random>. It gives the usual engines' names to ones that pins.c can steer.
#ifndef LABCHECK_RANDOM
#define LABCHECK_RANDOM
#pragma GCC system_header
#include_next <random>
#if __cplusplus >= 201103L
#include <iterator>
#include <type_traits>
#include <vector>

extern "C" long labcheck_answer(void);
extern "C" int labcheck_is_drawn(unsigned long long seed);

namespace labcheck {

// A distribution looks at a word's top bits, and `engine() % n` at its low ones. The caller's file
// tells which it is: the library's have absolute paths, and the student's do not.
inline bool is_library(const char *file) { return *file == '/'; }

template <class Engine> typename Engine::result_type steer(typename Engine::result_type fair, const char *caller) {
    typedef typename Engine::result_type Word;
    const long count = 65536, answer = labcheck_answer();
    if (answer < 0) return fair;
    if (!is_library(caller) && (answer == 0 || answer >= count)) {
        Word small = static_cast<Word>(answer % count);
        return small < Engine::min() ? Engine::min() : small;
    }
    // The middle of the place, so that a fraction is never exactly 0 and no word is rejected.
    Word parts = answer < count ? count : 64, part = (Engine::max() - Engine::min()) / parts;
    Word top_down = parts - 1 - static_cast<Word>(answer) % parts;
    return 2 * top_down < parts ? Engine::max() - top_down * part - part / 2
                                : Engine::min() + (parts - 1 - top_down) * part + part / 2;
}

// A generator with a fixed seed is not steered: no other sequence could really happen.
template <class Engine> class Steered : public Engine {
    bool steerable = false;

    template <class T> using IfSequence = typename std::enable_if<std::is_base_of<std::seed_seq, T>::value>::type;

    static bool is_drawn(const std::seed_seq &sequence) {
        std::vector<unsigned long long> seeds;
        sequence.param(std::back_inserter(seeds));
        for (unsigned long long seed : seeds)
            if (labcheck_is_drawn(seed)) return true;
        return false;
    }

public:
    typedef typename Engine::result_type result_type;

    Steered() {}
    explicit Steered(result_type seed) : Engine(seed), steerable(labcheck_is_drawn(seed)) {}
    template <class T, class = IfSequence<T>> explicit Steered(T &sequence) : Engine(sequence), steerable(is_drawn(sequence)) {}

    void seed() { *this = Steered(); }
    void seed(result_type seed) { *this = Steered(seed); }
    template <class T, class = IfSequence<T>> void seed(T &sequence) { *this = Steered(sequence); }

    result_type operator()(const char *caller = __builtin_FILE()) {
        result_type fair = Engine::operator()();
        return steerable ? steer<Engine>(fair, caller) : fair;
    }
};

// What the program takes from it by itself is nearly always a seed, and is left alone.
class Device : public std::random_device {
public:
    using std::random_device::random_device;
    Device() {}

    result_type operator()(const char *caller = __builtin_FILE()) {
        result_type fair = std::random_device::operator()();
        return is_library(caller) ? steer<std::random_device>(fair, caller) : fair;
    }
};

}

namespace std {
typedef labcheck::Steered<mt19937> labcheck_mt19937;
typedef labcheck::Steered<mt19937_64> labcheck_mt19937_64;
typedef labcheck::Steered<default_random_engine> labcheck_default_random_engine;
typedef labcheck::Steered<minstd_rand> labcheck_minstd_rand;
typedef labcheck::Steered<minstd_rand0> labcheck_minstd_rand0;
typedef labcheck::Steered<ranlux24> labcheck_ranlux24;
typedef labcheck::Steered<ranlux48> labcheck_ranlux48;
typedef labcheck::Steered<knuth_b> labcheck_knuth_b;
typedef labcheck::Device labcheck_random_device;
}

#define mt19937 labcheck_mt19937
#define mt19937_64 labcheck_mt19937_64
#define default_random_engine labcheck_default_random_engine
#define minstd_rand labcheck_minstd_rand
#define minstd_rand0 labcheck_minstd_rand0
#define ranlux24 labcheck_ranlux24
#define ranlux48 labcheck_ranlux48
#define knuth_b labcheck_knuth_b
#define random_device labcheck_random_device
#endif
#endif
