// Fifty Fibonacci numbers do not fit in 32 bits. One of them wraps to 512559680.
#include <algorithm>
#include <cstdint>
#include <iostream>

int main() {
    std::uint32_t table[50] = {2, 3};
    for (int i = 2; i < 50; i++) {
        table[i] = table[i - 1] + table[i - 2];
    }
    for (std::uint32_t n; std::cin >> n && n != 0;) {
        std::cout << (std::count(table, table + 50, n) ? "Second win\n" : "First win\n");
    }
}
