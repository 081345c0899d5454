//! Where samples mislead about a type: digits may be a string, and whole numbers may be reals.

use super::NamedValue;
use crate::statement::language::{Chain, Formula, Piece, Sentence, Symbol, Token};
use crate::statement::outline::{Mention, ValueType, find};
use crate::statement::pattern::{pattern, table};
use crate::statement::sections::Part;

/// A description's integers have up to 38 digits.
const MAX_EXPONENT: usize = 37;

pub fn correct(sentences: &[Sentence], mentions: &[Mention], values: &mut [NamedValue]) {
    let mut stated = Vec::from_iter(
        values
            .iter()
            .map(|it| if it.is_joined { Some(ValueType::Text) } else { it.mention.value_type }),
    );
    let phrases = table![ValueType;
        r"(@names) (?:is|are|will be) (?:an? |each )?(?:@quality )*(?:strings?|sequences? of (?:@quality )*(?:characters|digits))\b" => ValueType::Text,
        r"\b(?:strings?|length of) (@names)" => ValueType::Text,
        r"(@names) consists? (?:only )?of (?:\w+ ){0,2}(?:digits|characters|Q\d+|K\d+ and K\d+)" => ValueType::Text,
        r"(@names) (?:is|are|will be) (?:given as )?(?:an? )?(?:@quality )*(?:real|decimal|floating)\b" => ValueType::Real,
        r"\b(?:real|decimal|point) (?:numbers?|values?) (@names)" => ValueType::Real,
    ];
    for (number, sentence) in
        sentences.iter().enumerate().filter(|it| !matches!(it.1.part, Part::Output | Part::Legend))
    {
        let mut state = |symbol: &Symbol, value_type| {
            find(mentions, symbol, number)
                .into_iter()
                .for_each(|it| stated[it] = stated[it].or(Some(value_type)));
        };
        for (phrase, value_type) in phrases {
            for found in phrase.captures_iter(&sentence.shape.text) {
                // `A string of length n` says nothing of n.
                let is_count = pattern!(r"\b(?:a|of|with) (?:\w+ )?$")
                    .is_match(&sentence.shape.text[..found.get_match().start()])
                    && found[0].starts_with("length");
                sentence
                    .symbols(&found[1])
                    .iter()
                    .filter(|_| !is_count)
                    .for_each(|it| state(it, *value_type));
            }
        }
        for token in &sentence.tokens {
            let Token::Chain(chain, _) = token else { continue };
            measured(chain).for_each(|it| state(it, ValueType::Text));
        }
        for token in &sentence.tokens {
            let Token::Chain(chain, _) = token else { continue };
            let huge =
                chain.subjects().filter(|_| chain.formulas().any(|it| huge_exponent(it).is_some()));
            huge.flat_map(|it| find(mentions, it, number))
                .for_each(|it| stated[it] = Some(ValueType::Text));
        }
    }
    let counts = Vec::from_iter(values.iter().flat_map(|it| it.counts.clone())).join(" ");
    for (value, stated) in values.iter_mut().zip(stated) {
        let is_count = value.is_count_of_cases
            || counts
                .split(|it: char| !it.is_alphanumeric() && it != '_')
                .any(|it| it == value.name);
        match stated {
            Some(ValueType::Text) if !is_count => value.value_type = ValueType::Text,
            Some(ValueType::Real) if !is_count && !value.is_text() => {
                value.value_type = ValueType::Real
            }
            _ => {}
        }
    }
}

/// The `s` of `1 <= |s|` or `|s| = n`. An absolute value seldom has such a bound, and no string is vast.
fn measured(chain: &Chain) -> impl Iterator<Item = &Symbol> {
    let is_length = chain.lists[0].iter().all(|it| it.count().is_some_and(|it| it > 0))
        || chain.relations == ["=="];
    let is_vast = |it: &Formula| {
        it.write(|_| None).is_some_and(|it| pattern!(r"\d{9}|10\^\(?(?:[89]|\d\d)").is_match(&it))
    };
    let is_length = is_length && !chain.formulas().any(is_vast);
    chain.formulas().filter(move |_| is_length).filter_map(|it| match &it.0[..] {
        [Piece::Size(symbol)] => Some(symbol),
        _ => None,
    })
}

/// The exponent of a power of ten that no integer can reach.
pub fn huge_exponent(formula: &Formula) -> Option<usize> {
    let text = formula
        .write(|it| if let Piece::Either(power, _) = it { Some(power.clone()) } else { None })?;
    let found = pattern!(r"^10\^\(?(?:(\d{1,9})|(?:(\d)\*)?10\^(\d))\)?$").captures(&text)?;
    let number = |group| found.get(group).and_then(|it| it.as_str().parse::<usize>().ok());
    let exponent =
        number(1).or_else(|| Some(number(2).unwrap_or(1) * 10usize.pow(number(3)? as u32)))?;
    (exponent > MAX_EXPONENT).then_some(exponent)
}
