//! What a limit or an `if` claims: comparisons and their like, joined by `and`, `or` and `if`.

use super::formula;
use super::outline::MAX_DEPTH;
use super::scanner::Scanner;
use crate::description::{Claim, Form, Formula, Property, Relation, Result, WrittenWord};

/// The most items in one list.
const MAX_LIST: usize = 64;
const LATEX_RELATIONS: [(&str, Relation); 12] = [
    ("le", Relation::AtMost),
    ("leq", Relation::AtMost),
    ("leqq", Relation::AtMost),
    ("leqslant", Relation::AtMost),
    ("ge", Relation::AtLeast),
    ("geq", Relation::AtLeast),
    ("geqq", Relation::AtLeast),
    ("geqslant", Relation::AtLeast),
    ("lt", Relation::Below),
    ("gt", Relation::Above),
    ("ne", Relation::Unequal),
    ("neq", Relation::Unequal),
];

/// A whole limit, which may be an `if`.
pub fn parse<'a>(scanner: &mut Scanner<'a>) -> Result<Claim<'a>> {
    let (mut as_name, mut as_word) = (*scanner, *scanner);
    // `if` is a name wherever the line makes sense with it as one.
    let is_whole = |rest: &mut Scanner<'_>| {
        rest.is_done() || rest.eat("$") || (rest.eat_word("per") && rest.eat_word("line"))
    };
    if !as_word.eat_word("if") || (condition(&mut as_name).is_ok() && is_whole(&mut as_name)) {
        return condition(scanner);
    }
    *scanner = as_word;
    let premise = condition(scanner)?;
    if !scanner.eat_word("then") {
        return Err(scanner.unexpected("expected \"then\", as in if t == 1 then l < r"));
    }
    Ok(Claim::If(Box::new([premise, condition(scanner)?])))
}

/// Claims that are joined by `and` and `or`.
pub fn condition<'a>(scanner: &mut Scanner<'a>) -> Result<Claim<'a>> {
    any(scanner, 0)
}

fn any<'a>(scanner: &mut Scanner<'a>, depth: usize) -> Result<Claim<'a>> {
    joined(scanner, "or", Claim::Any, |scanner| {
        joined(scanner, "and", Claim::All, |scanner| single(scanner, depth))
    })
}

fn joined<'a>(
    scanner: &mut Scanner<'a>,
    word: &str,
    join: fn(Vec<Claim<'a>>) -> Claim<'a>,
    part: impl Fn(&mut Scanner<'a>) -> Result<Claim<'a>>,
) -> Result<Claim<'a>> {
    let mut parts = vec![part(scanner)?];
    while scanner.eat_word(word) {
        parts.push(part(scanner)?);
        if parts.len() > MAX_LIST {
            return Err(scanner.place().mistake(format!("over 64 parts, the most for \"{word}\"")));
        }
    }
    Ok(if parts.len() == 1 { parts.remove(0) } else { join(parts) })
}

/// One claim, or several in brackets.
fn single<'a>(scanner: &mut Scanner<'a>, depth: usize) -> Result<Claim<'a>> {
    if let Some(claim) = predicate(scanner)? {
        return Ok(claim);
    }
    let mut inside = *scanner;
    let chain = chain(scanner);
    // A bracket opens either a formula or claims. The reading that gets further is the one meant.
    if chain.is_ok() || depth >= MAX_DEPTH || !inside.eat("(") {
        return chain;
    }
    let group = any(&mut inside, depth + 1).and_then(|claim| inside.expect(")").map(|()| claim));
    let is_pair =
        group.is_err() && scanner.rest().starts_with(',') && inside.rest().starts_with(')');
    if is_pair || inside.place().at <= scanner.place().at {
        return chain;
    }
    *scanner = inside;
    group
}

/// A function that is a claim by itself, if one comes next.
fn predicate<'a>(scanner: &mut Scanner<'a>) -> Result<Option<Claim<'a>>> {
    let (place, mut inside) = (scanner.place(), *scanner);
    let Some(name) = inside.name().filter(|_| inside.eat("(")) else { return Ok(None) };
    let usage = |arguments: &str| place.mistake(format!("write {name}{arguments}"));
    let claim = match (name, Property::SPELLINGS.into_iter().find(|it| it.0 == name)) {
        ("prime", _) => Claim::Prime(list(&mut inside, formula::parse)?),
        ("balanced", _) => Claim::Balanced(list(&mut inside, formula::name)?),
        ("disjoint", _) => {
            let names = list(&mut inside, formula::name)?.try_into();
            Claim::Disjoint(names.map_err(|_| usage("(a, b), with two names"))?)
        }
        (_, None) => return Ok(None),
        (_, Some((_, property))) => {
            let graph = || usage("(1..n, u, v): the vertices, then an edge's two ends");
            let mut vertices = None;
            if property.is_graph() {
                let first = formula::parse(&mut inside)?;
                let last =
                    inside.eat("..").then(|| formula::parse(&mut inside)).ok_or_else(graph)??;
                inside.expect(",")?;
                vertices = Some(Box::new([first, last]));
            }
            let names = list(&mut inside, formula::name)?;
            match names.len() {
                2 if property.is_graph() || property.is_polygon() => {}
                _ if property.is_graph() => return Err(graph()),
                _ if property.is_polygon() => {
                    return Err(usage("(x, y): a point's two coordinates"));
                }
                2.. if property != Property::Distinct => {
                    return Err(
                        place.mistake(format!("{name} takes one name; give each its own limit"))
                    );
                }
                _ => {}
            }
            Claim::Collection { property, vertices, names }
        }
    };
    inside.expect(")")?;
    *scanner = inside;
    Ok(Some(claim))
}

fn list<'a>(
    scanner: &mut Scanner<'a>,
    item: fn(&mut Scanner<'a>) -> Result<Formula<'a>>,
) -> Result<Vec<Formula<'a>>> {
    let mut items = vec![item(scanner)?];
    while scanner.eat(",") {
        items.push(item(scanner)?);
        if items.len() > MAX_LIST {
            return Err(scanner
                .place()
                .mistake("over 64 items, the most for a list; split the limit"));
        }
    }
    match items.iter().find(|item| items.len() > 1 && !item.has_name()) {
        Some(item) => Err(item.place.mistake(format!(
            "a comma makes a list, and {} names no value; write numbers without commas, and one limit a line",
            item.text
        ))),
        None => Ok(items),
    }
}

fn chain<'a>(scanner: &mut Scanner<'a>) -> Result<Claim<'a>> {
    let (mut lists, mut relations) = (vec![list(scanner, formula::parse)?], Vec::new());
    let names = |lists: Vec<Vec<Formula<'a>>>| {
        lists.into_iter().flatten().map(formula::only_name).collect::<Result<Vec<_>>>()
    };
    if scanner.eat_word("matches") {
        return Ok(Claim::Matches(names(lists)?, scanner.pattern()?.to_owned()));
    } else if scanner.eat_word("in") {
        return Ok(if scanner.eat("{") {
            Claim::Words(names(lists)?, words(scanner)?)
        } else if scanner.rest().starts_with(|c: char| c.is_ascii_alphabetic()) {
            Claim::Member(names(lists)?, formula::name(scanner)?)
        } else {
            Claim::Characters(names(lists)?, scanner.class()?)
        });
    }
    loop {
        let place = scanner.place();
        if let Some(meant) = scanner.eat_any(&[("=<", "<="), ("=>", ">="), ("<>", "!=")]) {
            return Err(place.mistake(format!("write {meant}")));
        }
        let relation = scanner.eat_any(&Relation::SPELLINGS);
        let Some(relation) = relation.or_else(|| scanner.eat_command(&LATEX_RELATIONS)) else {
            break;
        };
        relations.push(relation);
        lists.push(list(scanner, formula::parse)?);
    }
    match (&relations[..], lists.last().map(|last| &last[0].form)) {
        ([], _) => Err(scanner.unexpected("expected a comparison such as <=, or \"in\"")),
        ([Relation::Equal], Some(Form::Word(word)))
            if lists[0].iter().all(|it| it.parts().is_empty()) =>
        {
            let words = vec![WrittenWord { text: word.clone(), is_quoted: true }];
            lists.truncate(1);
            Ok(Claim::Words(names(lists)?, words))
        }
        _ => Ok(Claim::Chain(lists, relations)),
    }
}

/// The rest of `{add, "del"}`.
fn words(scanner: &mut Scanner<'_>) -> Result<Vec<WrittenWord>> {
    let mut words = Vec::new();
    loop {
        let (place, quoted) = (scanner.place(), scanner.quoted()?);
        let is_quoted = quoted.is_some();
        let word =
            quoted.unwrap_or_else(|| scanner.run(|c| !",}\"“”".contains(c)).replace('−', "-"));
        if word.is_empty() || word.trim() != word {
            return Err(place.mistake("expected a word, with no space at either end"));
        } else if !is_quoted
            && (word.contains("..")
                || (is_range(&word) && words.is_empty() && scanner.rest().starts_with('}')))
        {
            return Err(place.mistake(
                "list each word or quote this one; for a range write 1 <= name <= 9, or [a-z]",
            ));
        } else if !is_quoted && is_arithmetic(&word) {
            return Err(place.mistake(format!(
                "{word} would be a word; write a number in digits, or a word in quotes"
            )));
        } else if !is_quoted && word.len() > 2 && word.starts_with('\'') && word.ends_with('\'') {
            return Err(place.mistake("write quotes as \"...\""));
        }
        words.push(WrittenWord { text: word, is_quoted });
        if scanner.eat("}") {
            return Ok(words);
        } else if !scanner.eat(",") {
            return Err(scanner.unexpected("expected a comma or }"));
        }
    }
}

/// Whether a word is like `10^9+7` or `1e9`.
fn is_arithmetic(word: &str) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    word.trim_start_matches('-').starts_with(is_digit)
        && word.ends_with(is_digit)
        && word.contains(['^', '*', 'e'])
        && word.chars().all(|c| is_digit(c) || "^*e+-".contains(c))
}

/// Whether a word is like `1-5` or `a-z`.
fn is_range(word: &str) -> bool {
    let Some((first, last)) = word.split_once('-') else { return false };
    let numbers = first.parse::<u64>().ok().zip(last.parse::<u64>().ok());
    let letters =
        [first, last].iter().all(|it| it.len() == 1 && it.starts_with(char::is_alphabetic));
    numbers.map_or(letters && first < last, |(first, last)| first < last)
}
