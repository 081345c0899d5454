//! Tries the readings of outlines on the samples, from the plainest on.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::io;

use super::Match;
use super::builder::LayoutBuilder;
use crate::commands::describe::choices::Cost;
use crate::commands::describe::doubt::doubt;
use crate::commands::describe::fit::confirm;
use crate::commands::describe::layout::Field;
use crate::commands::describe::ranking::allowed_confirmations;
use crate::commands::describe::sample::Sample;
use crate::commands::describe::words::WordKind;
use crate::statement::{Outline, ValueId, ValueType};

/// Past this cost, the samples alone are the better guide.
const MOST: Cost = 6;
/// Far more readings than can be tried.
const MAX_QUEUED: usize = 20_000;

pub fn first_fit<'o>(
    outlines: &'o [Outline],
    samples: &mut [Sample],
) -> io::Result<Option<Match<'o>>> {
    let mut queue =
        BinaryHeap::from_iter((0..outlines.len()).map(|it| Reverse((it.min(2), it, Vec::new()))));
    let mut best: Option<((Cost, Cost), Match<'o>)> = None;
    for _ in 0..allowed_confirmations(samples) {
        let Some(Reverse((cost, number, picks))) = queue.pop() else { break };
        if best.as_ref().is_some_and(|it| it.0.0 < cost) {
            break;
        }
        let outline = &outlines[number];
        let mut builder = LayoutBuilder::new(outline, samples, &picks);
        let layout = builder.layout();
        let LayoutBuilder { forks, values, joined, is_strained, .. } = builder;
        let room = if queue.len() < MAX_QUEUED { forks.len() } else { 0 };
        for (at, costs) in forks[..room].iter().enumerate().skip(picks.len()) {
            for (pick, extra) in costs.iter().enumerate().skip(1).filter(|it| cost + it.1 <= MOST) {
                let mut other = picks.clone();
                other.resize(at, 0);
                other.push(pick);
                queue.push(Reverse((cost + extra, number, other)));
            }
        }
        let Some((fit, None)) = layout.map(|it| confirm(it, samples)).transpose()? else {
            continue;
        };
        let rank = (cost, doubt(&fit, samples) + 100 * number);
        let found = Match { fit, outline, values, joined, is_doubtful: is_strained };
        if found.is_credible() && best.as_ref().is_none_or(|it| rank < it.0) {
            best = Some((rank, found));
        }
    }
    Ok(best.map(|it| it.1))
}

impl Match<'_> {
    /// Whether the samples have numbers where the statement has integers.
    fn is_credible(&self) -> bool {
        let is_misread = |(field, value): (Field, &Option<ValueId>)| {
            let words = &self.fit.columns.by_field[field].words;
            let is_integer = value
                .is_some_and(|it| self.outline.values[it].value_type == Some(ValueType::Integer));
            is_integer && (words.is_mixed() || matches!(words.kind(), WordKind::Set(_)))
        };
        self.fit.has_integer_lengths() && !self.values.iter().enumerate().any(is_misread)
    }
}
