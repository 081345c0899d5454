//! The forms of a query, such as `1 l r` and `2 x`, wherever a statement lists them.

use super::{Mention, Outline, OutlineStep};
use crate::statement::language::{Sentence, Symbol, Token};
use crate::statement::pattern::pattern;
use crate::statement::sections::Part;

const MAX_FORMS: usize = 20;

struct QueryForm {
    key: String,
    symbols: Vec<Symbol>,
    sentence: usize,
}

/// `outline` with the forms in place of its last repeated line, if the statement lists several.
pub fn add(outline: &Outline, sentences: &[Sentence]) -> Option<Outline> {
    let mut lists =
        [listed(sentences, &Part::Input), by_type(sentences), listed(sentences, &Part::Legend)]
            .into_iter();
    let forms = lists.find(|it| {
        (2..=MAX_FORMS).contains(&it.len()) && it.iter().any(|it| !it.symbols.is_empty())
    })?;
    let rows = outline.steps.iter().rposition(|it| matches!(it, OutlineStep::Rows { .. }))?;
    let mut outline = outline.clone();
    outline.truncate(rows + 1);
    let (first, mut lines) = (outline.values.len(), Vec::new());
    for QueryForm { key, symbols, sentence } in forms {
        let values = symbols.into_iter().map(|symbol| {
            let is_same = |it: &Mention| it.symbol.as_ref() == Some(&symbol);
            let shared = outline.values[first..].iter().position(is_same).map(|it| first + it);
            // A name with a range of its own in this form is another value.
            let has_range =
                |it: &Token| matches!(it, Token::Chain(..)) && it.names().contains(&symbol);
            let shared = shared.filter(|_| !sentences[sentence].tokens.iter().any(has_range));
            let (symbol, place) = (Some(symbol), Some((sentence, 0)));
            shared.unwrap_or_else(|| outline.add(Mention { symbol, place, ..Mention::default() }))
        });
        lines.push((key, values.collect()));
    }
    outline.steps.push(OutlineStep::OneOf(lines));
    Some(outline)
}

/// From sentences such as `If the type is 1, two integers l and r follow`.
fn by_type(sentences: &[Sentence]) -> Vec<QueryForm> {
    let form = pattern!(concat!(
        r"\b(?:(?:if|when) (?<equation>R\d+)|(?:if|when) (?:\w+ ){1,4}(?:is|equals|to) (?<key>[KQ]\d+)|type (?<type>K\d+)|(?<nth>first|second|third|fourth) type)",
        r".*?@noun (?:[:,] )?(?<names>@names)",
    ));
    let read = |(number, sentence): (usize, &Sentence)| {
        let shape = sentence.bare();
        let found = form.captures(&shape.text)?;
        let key = match ["equation", "key", "type"]
            .into_iter()
            .find_map(|it| sentence.token(found.name(it)?.as_str()))
        {
            Some(Token::Chain(chain, _)) if chain.relations == ["=="] => {
                chain.lists[1].first()?.count()?.to_string()
            }
            Some(Token::Formula(formula)) => formula.count()?.to_string(),
            Some(Token::Quote(word))
                if word.bytes().all(|it| it.is_ascii_alphanumeric()) && !word.is_empty() =>
            {
                word.clone()
            }
            Some(_) => return None,
            None => (1 + ["first", "second", "third", "fourth"]
                .iter()
                .position(|it| *it == &found["nth"])?)
            .to_string(),
        };
        Some(QueryForm { key, symbols: sentence.symbols(&found["names"]), sentence: number })
    };
    let mut forms = Vec::<QueryForm>::new();
    for form in sentences.iter().enumerate().filter(|it| it.1.part == Part::Input).filter_map(read)
    {
        forms.extend(forms.iter().all(|it| it.key != form.key).then_some(form));
    }
    forms
}

fn listed(sentences: &[Sentence], part: &Part) -> Vec<QueryForm> {
    let form = pattern!(concat!(
        r#"(?:^|["`':] ?)(\d|[-+?!*=]|[A-Za-z]{2,12}|[A-Z])[`"']*"#,
        r#"((?: [A-Za-z]{1,3}\d?(?:_\w+)?)*) ?(?:$|["`':(]|--|- )"#,
    ));
    let mut forms = Vec::<QueryForm>::new();
    for (number, sentence) in sentences.iter().enumerate().filter(|it| it.1.part == *part) {
        let words = sentence.all_words();
        for found in form.captures_iter(&words) {
            let (whole, [key, names]) = found.extract();
            let is_prose = pattern!(r"(?i-u)\b@common").is_match(whole);
            let is_marked = !key.starts_with(char::is_alphabetic) || whole.contains(['"', '`']);
            let is_alone = names.is_empty() && !words.starts_with(whole);
            let is_listed = whole.ends_with([':', '-']) && !names.is_empty();
            if is_prose
                || is_alone
                || !(is_marked || is_listed)
                || forms.iter().any(|it| it.key == key)
            {
                continue;
            }
            forms.extend(Symbol::list(names).map(|symbols| QueryForm {
                key: key.into(),
                symbols,
                sentence: number,
            }));
        }
    }
    forms
}
