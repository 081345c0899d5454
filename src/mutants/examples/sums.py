"""The greatest sum of neighbours, and some other figures. It has a little of all that is changed."""

from __future__ import annotations


def solve(values: list[int]) -> str:
    total, odd = 0, 0
    sums = [0] * len(values)
    for i in range(len(values)):
        if total < 0:
            total = 0
            odd -= 1
        total += values[i]
        sums[i] = max(total, sums[i - 1]) if i > 0 else total
        if values[i] == 0 or abs(values[i]) % 2 == 0:
            continue
        odd += 1
    word = "many" if 1 < odd <= 100 else "few"
    return " ".join([str(sums[-1] * len(values)), str(odd // 2), word + word])


if __name__ == "__main__":
    input()
    print(solve([int(word) for word in input().split()]))
