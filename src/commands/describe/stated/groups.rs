//! The limits that hold for all tests, where a statement gives them for each subtask.

use std::cmp::Ordering;

use super::aspects::{self, orderings, with_claim};
use crate::description::{Form, Formula, Op};
use crate::statement::StatedLimit;

/// A constant bound on something.
struct Bound<'l> {
    subject: String,
    is_upper: bool,
    /// More is looser.
    slack: f64,
    /// The constant and the relation, as they stand beside the subject.
    text: String,
    limit: &'l StatedLimit,
}

/// What every group says, and the loosest of each bound that all have. The last group is commonly the
/// widest, so its other limits follow, to fill gaps.
pub fn shared(groups: &[(String, Vec<StatedLimit>)]) -> Vec<StatedLimit> {
    let Some((_, last)) = groups.last() else { return Vec::new() };
    let bounds =
        Vec::from_iter(groups.iter().map(|it| Vec::from_iter(it.1.iter().flat_map(bounds))));
    let loosest = |own: &Bound<'_>| {
        let tightest = bounds.iter().map(|group| {
            let alike = group
                .iter()
                .filter(|it| (&it.subject, it.is_upper) == (&own.subject, own.is_upper));
            alike.min_by(|a, b| a.slack.total_cmp(&b.slack))
        });
        tightest.collect::<Option<Vec<_>>>()?.into_iter().max_by(|a, b| a.slack.total_cmp(&b.slack))
    };
    let (mut shared, mut fallbacks) = (Vec::new(), Vec::new());
    for limit in last {
        let whole = StatedLimit {
            group: None,
            is_doubtful: limit.is_doubtful || groups.len() == 1,
            ..limit.clone()
        };
        let own = self::bounds(limit);
        let widest = Vec::from_iter(own.iter().filter_map(loosest));
        let comparisons = with_claim(&limit.readings[0], |it| orderings(it).count()).unwrap_or(0);
        let is_widest = widest.len() == comparisons.max(1)
            && own.iter().zip(&widest).all(|it| it.0.slack == it.1.slack);
        if is_widest || groups.iter().all(|it| it.1.iter().any(|it| it.readings == limit.readings))
        {
            shared
                .push(StatedLimit { is_fallback: limit.is_fallback || groups.len() == 1, ..whole });
            continue;
        }
        shared.extend(widest.iter().map(|it| {
            let text = if it.is_upper {
                format!("{} {}", it.subject, it.text)
            } else {
                format!("{} {}", it.text, it.subject)
            };
            StatedLimit { readings: vec![text], group: None, ..it.limit.clone() }
        }));
        if widest.len() < comparisons || comparisons == 0 {
            let parts = Some(aspects::comparisons(&limit.readings[0]))
                .filter(|it| !it.is_empty())
                .map_or(vec![limit.readings.clone()], |it| {
                    it.chunks(1).map(<[_]>::to_vec).collect()
                });
            for readings in parts {
                let has_it =
                    |it: &StatedLimit| aspects::comparisons(&it.readings[0]).contains(&readings[0]);
                match groups.iter().all(|it| it.1.iter().any(has_it)) {
                    true => shared.push(StatedLimit { readings, ..whole.clone() }),
                    false => fallbacks.push(StatedLimit {
                        readings,
                        is_doubtful: true,
                        is_fallback: true,
                        ..whole.clone()
                    }),
                }
            }
        }
    }
    shared.extend(fallbacks);
    shared
}

/// Takes out the limits whose upper bounds are all below others of `limits`. A statement that gives two
/// means the lower for some tests only, so the higher is kept, with a doubt.
pub fn take_narrower(limits: &mut Vec<StatedLimit>) -> Vec<StatedLimit> {
    let uppers = |limit: &StatedLimit| {
        Vec::from_iter(
            bounds(limit)
                .into_iter()
                .filter(|it| it.is_upper && !limit.is_fallback)
                .map(|it| (it.subject, it.slack)),
        )
    };
    let all = Vec::from_iter(limits.iter().flat_map(uppers));
    let has = |own: &(String, f64), order| {
        all.iter().any(|it| it.0 == own.0 && it.1.total_cmp(&own.1) == order)
    };
    for limit in limits.iter_mut() {
        limit.is_doubtful |=
            uppers(limit).iter().any(|it| has(it, Ordering::Less) || has(it, Ordering::Greater));
    }
    let is_narrower = |it: &mut StatedLimit| {
        let is_relation = with_claim(&it.readings[0], |it| {
            orderings(it).any(|it| it.0.has_name() && it.2.has_name())
        });
        !uppers(it).is_empty()
            && uppers(it).iter().all(|it| has(it, Ordering::Greater))
            && is_relation == Some(false)
            && !it.readings[0].contains("==")
    };
    limits.extract_if(.., is_narrower).collect()
}

fn bounds(limit: &StatedLimit) -> Vec<Bound<'_>> {
    let bound = |(smaller, may_equal, larger): (&Formula<'_>, bool, &Formula<'_>)| {
        let (sign, less) = if may_equal { ("<=", 0.0) } else { ("<", 0.5) };
        let (subject, is_upper, slack, text) = match (value(smaller), value(larger)) {
            (None, Some(most)) => (smaller, true, most, format!("{sign} {larger}")),
            (Some(least), None) => (larger, false, -least, format!("{smaller} {sign}")),
            _ => return None,
        };
        Some(Bound { subject: subject.to_string(), is_upper, slack: slack - less, text, limit })
    };
    with_claim(&limit.readings[0], |it| orderings(it).filter_map(bound).collect())
        .unwrap_or_default()
}

/// Roughly, for it only ranks bounds.
fn value(formula: &Formula<'_>) -> Option<f64> {
    match &formula.form {
        Form::Integer(value) => Some(*value as f64),
        Form::Real(numerator, denominator) => Some(*numerator as f64 / *denominator as f64),
        Form::Negate(inner) => Some(-value(inner)?),
        Form::Binary(operator, sides) => {
            let (left, right) = (value(&sides[0])?, value(&sides[1])?);
            match operator {
                Op::Add => Some(left + right),
                Op::Subtract => Some(left - right),
                Op::Multiply => Some(left * right),
                Op::Power => Some(left.powf(right)),
                _ => None,
            }
        }
        _ => None,
    }
}
