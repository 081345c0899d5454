// The second player wins exactly on the Fibonacci numbers.
#include <cstdint>
#include <iostream>
#include <set>

int main() {
    std::set<std::int64_t> losing;
    for (std::int64_t a = 1, b = 2; b < (1LL << 31); b += a, a = b - a) {
        losing.insert(b);
    }
    for (std::int64_t n; std::cin >> n && n != 0;) {
        std::cout << (losing.count(n) ? "Second win\n" : "First win\n");
    }
}
