//! A line cut into words, symbols, numbers and signs.

use std::collections::HashSet;
use std::ops::Range;

use super::Symbol;
use crate::statement::markup::{CLOSE, OPEN};
use crate::statement::pattern::pattern;

#[derive(Clone, Debug, PartialEq)]
pub enum LexemeKind {
    /// In lower case.
    Word(String),
    Symbol(Symbol),
    /// Without the marks between thousands.
    Number(String),
    Quote(String),
    Sign(String),
}

#[derive(Clone, Debug)]
pub struct Lexeme {
    pub kind: LexemeKind,
    pub span: Range<usize>,
    /// No space comes before it.
    pub is_glued: bool,
    pub is_math: bool,
}

impl Lexeme {
    /// The word or sign that it is, or else nothing.
    pub fn text(&self) -> &str {
        match &self.kind {
            LexemeKind::Word(text) | LexemeKind::Sign(text) => text,
            _ => "",
        }
    }

    pub fn is_word(&self) -> bool {
        matches!(self.kind, LexemeKind::Word(_))
    }
}

/// How one statement writes its formulas.
#[derive(Debug, Default)]
pub struct Dialect {
    /// The names that look like words.
    pub names: HashSet<String>,
    /// No power is written as one, so `105` may be 10^5.
    pub is_flattened: bool,
}

impl Dialect {
    /// Of a whole `text`, and those of its lines that are read.
    pub fn of<'l>(text: &str, lines: impl Iterator<Item = &'l str>) -> Self {
        let compared = pattern!(
            r"(?m)(?:<=?|\(|^) *((?:[A-Za-z]\w* *[,*+] *)*[A-Za-z]\w*) *<|<=? *([A-Za-z]{2}) *(?:[),]|$)"
        );
        // One `<` ends a match, and the other starts the next.
        let doubled = Vec::from_iter(lines.map(|it| it.replace('<', "<<")));
        let lists = doubled
            .iter()
            .flat_map(|it| compared.captures_iter(it))
            .filter_map(|it| it.get(1).or(it.get(2)));
        let names = lists.flat_map(|it| it.as_str().split([',', '*', '+'])).map(str::trim);
        let names = names.filter(|it| it.len() > 1).map(String::from).collect();
        Self {
            names,
            is_flattened: !pattern!(r"\d[@open@close ]*\^|@open[^@close]*_").is_match(text),
        }
    }

    pub fn lex(&self, line: &str) -> Vec<Lexeme> {
        let any = pattern!(concat!(
            r"(?<name>[A-Za-z]\w*(?:'[a-z]+|'*))(?:[@open@close]* ?_ ?(?<index>\{(?:[^{}]|\{[^{}]*\})*\}|\d+|[A-Za-z]+)(?<prime>[@open@close]?'+s?)?)?",
            r"|(?<number>\d{1,3}(?:(?:, ?| +)000\b|[, ]\d{3}\b)+|\d+(?:\.\d+)?(?:[eE][+-]?\d+\b)?)",
            r#"|["'`]{1,3}(?<quote>[^"'`]{1,40})["'`]{1,3}"#,
            r"|\.\.\.|--|[<>!=]=|[^ ]",
        ));
        let (mut lexemes, mut depth, mut end, mut at) = (Vec::new(), 0usize, 0, 0);
        while let Some(found) = any.captures_at(line, at) {
            let (mut span, text) = (found.get_match().range(), &found[0]);
            let is_math = depth > 0;
            let kind = if let Some(name) = found.name("name") {
                let index = found.name("index").map(|it| it.as_str());
                let primes = found.name("prime").map(|it| it.as_str().trim_matches([OPEN, CLOSE]));
                let base =
                    name.as_str().to_owned() + primes.filter(|it| !it.ends_with('s')).unwrap_or("");
                // In `a_ib_i`, each subscript is one letter.
                let is_crowded = line[span.end..].starts_with('_');
                let index = index.map(|it| {
                    if is_crowded && it.len() == 2 {
                        span.end -= 1;
                        &it[..1]
                    } else {
                        it
                    }
                });
                match index.is_some() || self.is_name(name.as_str(), is_math) {
                    true => LexemeKind::Symbol(Symbol::new(&base, index.unwrap_or(""))),
                    false => LexemeKind::Word(text.to_ascii_lowercase().replace("n't", "not")),
                }
            } else if found.name("number").is_some() {
                LexemeKind::Number(text.replace([',', ' '], ""))
            } else if let Some(quote) = found.name("quote") {
                LexemeKind::Quote(quote.as_str().replace([OPEN, CLOSE], "").trim().into())
            } else {
                LexemeKind::Sign(text.into())
            };
            depth =
                (depth + text.matches(OPEN).count()).saturating_sub(text.matches(CLOSE).count());
            at = span.end;
            if !text.starts_with([OPEN, CLOSE]) {
                let is_glued = end > 0 && !line[end..span.start].contains(' ');
                end = span.end;
                lexemes.push(Lexeme { kind, span, is_glued, is_math });
            }
        }
        demote_articles(&mut lexemes);
        lexemes
    }

    fn is_name(&self, word: &str, is_math: bool) -> bool {
        let is_function = pattern!(r"^(?:min|max|abs|gcd|len|sum|log|sqrt|th|length|@common)$");
        let looks_like_one = pattern!(r"^(?:[A-Za-z]'*|[A-Za-z]+\d+|[A-Z]{2}|[a-z]+[A-Z]\w*)$");
        !is_function.is_match(word)
            && (is_math || looks_like_one.is_match(word) || self.names.contains(word))
    }
}

/// Makes a word of each `a`, `A` or `I` that is followed as an article or a pronoun would be.
fn demote_articles(lexemes: &mut [Lexeme]) {
    let follows_name = pattern!(
        r"^(?:and|or|is|are|in|of|to|has|does|doesnot|will|must|consists|contains|denot\w+|represent\w*|respectively|which|that|where|separated|lines|integers|characters|numbers|for|with|from|on)$"
    );
    for at in 1..lexemes.len() {
        let is_operand = at > 1 && pattern!("^[<>=+*/]").is_match(lexemes[at - 2].text());
        let [this, next] = &mut lexemes[at - 1..=at] else { continue };
        let is_before_noun = match &next.kind {
            LexemeKind::Word(word) => !follows_name.is_match(word),
            LexemeKind::Quote(_) | LexemeKind::Number(_) => !next.is_glued,
            _ => false,
        };
        if let LexemeKind::Symbol(Symbol { base, indices }) = &this.kind
            && matches!(&base[..], "a" | "A" | "I")
            && indices.is_empty()
            && is_before_noun
            && !(this.is_math || is_operand)
        {
            this.kind = LexemeKind::Word(base.to_ascii_lowercase());
        }
    }
}
