// The greatest sum of neighbours, and some other figures. It has a little of all that is changed.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string>
#define rep(i, n) for (int i = 0; i < (n); i++)
using namespace std;

const int SPARE = 5;
int a[100 + SPARE];
constexpr int twice(int x) { return 2 * x; }
int unused(int x) { return x + 1; }

int main() {
    int n, odd = 0;
    if (scanf("%d", &n) != 1) return 1;
    rep(i, n) scanf("%d", a + i);
    long long sum = 0, best = a[0];
    for (int i = 0; i < n; i++) {
        if (sum < 0) sum = 0;
        sum += a[i];
        best = max(best, sum);
        if (a[i] == 0 || abs(a[i]) % twice(1) == 0) continue;
        odd++;
    }
    string word = odd > 1 ? "many" : "few", twofold = word + word;
    printf("%lld %d %s\n", best * n, odd / 2, twofold.c_str());
}
