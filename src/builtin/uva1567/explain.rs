//! The reason for an answer in k-times take-away.

use crate::games::take_away::{greedy_sum, terms_around};
use crate::task::Explanation;
use crate::text::quote::counted;

/// Explains an admitted case.
pub fn explain(n: u64, k: u64) -> Explanation {
    let [below, above] = terms_around(n, k);
    let sum = greedy_sum(n, k);
    let [.., next, take] = sum[..] else {
        let nearest = match n {
            1 => format!("1, then {above} (k = {k})"),
            _ => format!("{}, {n} and {above} (k = {k})", terms_around(n - 1, k)[0]),
        };
        let why = match n {
            1 => "the first player may not take the whole pile, so has no move".to_owned(),
            _ if n <= k + 1 => {
                "after any first move, the opponent may take all the rest".to_owned()
            }
            _ => "after any first move, the opponent may take the smallest term \
                  of what is left, and so goes on to take the last stone"
                .to_owned(),
        };
        return Explanation::new("the first player loses")
            .step("losing piles", nearest)
            .step("greedy sum", format!("{n} is a losing pile itself"))
            .step("why", why);
    };
    let terms: Vec<String> = sum.iter().map(u64::to_string).collect();
    let why = format!(
        "taking the smallest term, {take}, leaves {}; the opponent may then take \
         at most {k} x {take} = {}, short of the next term, {next}, so the first player \
         takes the last stone of every term; a smaller move lets the opponent do that",
        n - take,
        k * take,
    );
    Explanation::new(format!("the first player wins by taking {}", counted(take, "stone")))
        .step("losing piles", format!("{below} below and {above} above (k = {k})"))
        .step("greedy sum", format!("{n} = {}", terms.join(" + ")))
        .step("why", why)
}
