//! Fibonacci nim: the first player loses exactly on the Fibonacci numbers.

const SLOT_BITS: u32 = 10;

/// A hash table in which no two Fibonacci numbers collide.
struct Table {
    multiplier: u64,
    /// The filler 1 matches only in its own slot.
    terms: [u64; 1 << SLOT_BITS],
}

impl Table {
    const fn slot(&self, n: u64) -> usize {
        (n.wrapping_mul(self.multiplier) >> (u64::BITS - SLOT_BITS)) as usize
    }

    /// Tries the powers of `base` as multipliers. About one in sixty has no collision.
    const fn search(base: u64) -> Self {
        let mut multiplier = 1u64;
        'tries: loop {
            multiplier = multiplier.wrapping_mul(base);
            let mut table = Self { multiplier, terms: [1; _] };
            let (mut before, mut term) = (1u64, 1u64);
            while let Some(next) = before.checked_add(term) {
                (before, term) = (term, next);
                let slot = table.slot(term);
                if table.terms[slot] != 1 || slot == table.slot(1) {
                    continue 'tries;
                }
                table.terms[slot] = term;
            }
            return table;
        }
    }
}

static TABLE: Table = Table::search(0x5851_f42d_4c95_7f2d);

/// Whether `n` is one of 1, 2, 3, 5, 8, ...
#[inline(always)]
pub fn is_fibonacci(n: u64) -> bool {
    TABLE.terms[TABLE.slot(n)] == n
}

/// 1, 2, 3, 5, 8, ... for as long as they fit.
pub fn numbers() -> impl Iterator<Item = u64> {
    std::iter::successors(Some((1u64, 1u64)), |&(before, term)| {
        Some((term, before.checked_add(term)?))
    })
    .map(|(_, term)| term)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::games::search;

    #[test]
    fn agrees_with_game_tree_search() {
        for (n, least_move) in search::take_away(700, 2) {
            assert_eq!(is_fibonacci(n), least_move.is_none(), "n = {n}");
        }
    }

    #[test]
    fn table_agrees_with_the_sequence_around_terms_and_powers_of_two() {
        let terms: Vec<u64> = numbers().collect();
        for centre in numbers().chain((0..64).map(|bits| 1 << bits)) {
            for n in centre.saturating_sub(2)..=centre + 2 {
                assert_eq!(is_fibonacci(n), terms.contains(&n), "n = {n}");
            }
        }
    }
}
