//! What a limit settles of its values, so that a guess is made only for the rest.

use crate::description::{
    Claim, Form, Formula, Measure, Property, Relation, SourcePlace, parse_limit,
};

/// Each holds a value as limits write it, such as `n` or `len(s)`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Aspect {
    Lower(String),
    Upper(String),
    Alphabet(String),
    /// Anything else, by the limit's text.
    Promise(String),
}

/// What `read` makes of the limit `text`, if it is one.
pub fn with_claim<T>(text: &str, read: impl FnOnce(&Claim<'_>) -> T) -> Option<T> {
    parse_limit(SourcePlace::start_of("", text)).ok().map(|it| read(&it.content.claim))
}

/// Each comparison of the limit `text`, as a limit by itself.
pub fn comparisons(text: &str) -> Vec<String> {
    let alone = |(left, relation, right): (&Formula<'_>, Relation, &Formula<'_>)| {
        let sign = Relation::SPELLINGS.iter().find(|it| it.1 == relation).map_or("", |it| it.0);
        format!("{left} {sign} {right}")
    };
    with_claim(text, |it| it.comparisons().map(alone).collect()).unwrap_or_default()
}

/// Each comparison as a smaller side, whether they may be equal, and a larger side. `==` is two.
pub fn orderings<'c, 'a>(
    claim: &'c Claim<'a>,
) -> impl Iterator<Item = (&'c Formula<'a>, bool, &'c Formula<'a>)> {
    claim.comparisons().flat_map(|(left, relation, right)| {
        let is_strict = matches!(relation, Relation::Below | Relation::Above);
        let rising = matches!(relation, Relation::Below | Relation::AtMost | Relation::Equal);
        let falling = matches!(relation, Relation::Above | Relation::AtLeast | Relation::Equal);
        [rising.then_some((left, !is_strict, right)), falling.then_some((right, !is_strict, left))]
            .into_iter()
            .flatten()
    })
}

pub fn settled_by(claim: &Claim<'_>) -> Vec<Aspect> {
    let both = |it: String| [Aspect::Lower(it.clone()), Aspect::Upper(it)];
    let is_value = |it: &Formula<'_>| {
        matches!(it.form, Form::Name(_) | Form::Measure(Measure::Length | Measure::Decimals, _))
    };
    let mut aspects = Vec::new();
    for (smaller, _, larger) in orderings(claim) {
        aspects.extend(is_value(larger).then(|| Aspect::Lower(larger.to_string())));
        aspects.extend(is_value(smaller).then(|| Aspect::Upper(smaller.to_string())));
        if let Form::Abs(inner) = &smaller.form {
            aspects.extend(both(inner.to_string()));
        }
    }
    match claim {
        Claim::Characters(names, _) | Claim::Matches(names, _) => {
            aspects.extend(names.iter().map(|it| Aspect::Alphabet(it.to_string())))
        }
        Claim::Words(names, _) => {
            for name in names.iter().map(Formula::to_string) {
                aspects.extend(
                    both(format!("len({name})"))
                        .into_iter()
                        .chain(both(name.clone()))
                        .chain([Aspect::Alphabet(name)]),
                );
            }
        }
        Claim::Collection { property, names, vertices } => {
            let are_bounded = vertices.is_some() || *property == Property::Permutation;
            aspects
                .extend(names.iter().filter(|_| are_bounded).flat_map(|it| both(it.to_string())));
            aspects.push(Aspect::Promise(claim.to_string()));
        }
        _ if aspects.is_empty() => aspects.push(Aspect::Promise(claim.to_string())),
        _ => {}
    }
    aspects
}
