//! A sentence, and its shape for patterns to match.

use std::fmt::Write;
use std::ops::Range;

use super::formula::Parser;
use super::numerals::numeral;
use super::{Chain, Dialect, Formula, Lexeme, LexemeKind, Run, Symbol};
use crate::statement::markup::{CLOSE, OPEN};
use crate::statement::pattern::pattern;
use crate::statement::sections::Part;

const MAX_TOKENS: usize = 300;
const MAX_RUN: usize = 24;

#[derive(Clone, Debug, PartialEq)]
pub enum Token {
    /// A word or a sign.
    Plain(String),
    Formula(Formula),
    Run(Run),
    /// `false` if it touches something that could not be read, as in `k <= n!`.
    Chain(Chain, bool),
    Quote(String),
}

/// Words and signs with one space between, and a placeholder for each other token: `N` for a name,
/// `K` a constant, `F` a count or another formula, `L` a run, `R` a comparison or `Q` a quotation, and its number.
#[derive(Debug, Default)]
pub struct Shape {
    pub text: String,
    /// Where each token starts, and its number.
    starts: Vec<(usize, usize)>,
}

impl Shape {
    fn new<'t>(tokens: impl Iterator<Item = (usize, &'t Token)>) -> Self {
        let mut shape = Self::default();
        for (number, token) in tokens {
            shape.text.extend((!shape.text.is_empty()).then_some(' '));
            shape.starts.push((shape.text.len(), number));
            let letter = match token {
                Token::Plain(text) => {
                    shape.text.push_str(text);
                    continue;
                }
                Token::Formula(it) if it.symbol().is_some() => 'N',
                Token::Formula(it) if it.is_constant() => 'K',
                Token::Formula(_) => 'F',
                Token::Run(_) => 'L',
                Token::Chain(..) => 'R',
                Token::Quote(_) => 'Q',
            };
            let _ = write!(shape.text, "{letter}{number}");
        }
        // In `n integers`, nothing that follows is said of n.
        let counts = pattern!(
            r"(@noun )?\bN(\d+ (?:@quality (?:, )?)*(?:integers|numbers|strings|words|characters|letters|digits|elements)\b)"
        );
        let mark = |it: &regex::Captures<'_>| {
            if it.get(1).is_some() { it[0].into() } else { format!("F{}", &it[2]) }
        };
        shape.text = counts.replace_all(&shape.text, mark).into_owned();
        shape
    }

    /// The numbers of the tokens that start in this stretch of the text.
    pub fn tokens(&self, stretch: Range<usize>) -> Range<usize> {
        let [from, to] =
            [stretch.start, stretch.end].map(|at| self.starts.partition_point(|it| it.0 < at));
        let end = to.checked_sub(1).map_or(0, |last| self.starts[last].1 + 1);
        self.starts.get(from).map_or(end, |it| it.1).min(end)..end
    }

    /// Where the token with this number, or the next one, starts.
    pub fn offset(&self, token: usize) -> usize {
        self.starts.iter().find(|it| it.1 >= token).map_or(self.text.len(), |it| it.0)
    }
}

#[derive(Debug)]
pub struct Sentence {
    pub part: Part,
    pub tokens: Vec<Token>,
    pub shape: Shape,
    pub starts_line: bool,
    text: String,
    spans: Vec<Range<usize>>,
}

impl Sentence {
    /// The sentences of one line.
    pub fn split(part: &Part, line: &str, dialect: &Dialect) -> Vec<Self> {
        let lexemes = dialect.lex(line);
        let is_one = |end: &Lexeme, next: &Lexeme| {
            let is_start =
                !next.is_word() || line[next.span.clone()].starts_with(char::is_uppercase);
            let is_sign = matches!(next.kind, LexemeKind::Sign(_)) && !"(|-".contains(next.text());
            let is_stop = end.text() == "." && (end.is_glued || next.is_word());
            // As in `n is the width; m is the height`.
            let is_next_name = end.text() == ";"
                && matches!(next.kind, LexemeKind::Symbol(_))
                && pattern!("^@close? is ").is_match(&line[next.span.end..]);
            !((is_stop && is_start && !is_sign) || is_next_name)
        };
        let sentence = |(number, lexemes): (usize, &[Lexeme])| {
            let (start, end) = (lexemes[0].span.start, lexemes[lexemes.len() - 1].span.end);
            let mut parser = Parser { lexemes, at: 0, is_flattened: dialect.is_flattened };
            let (mut tokens, mut spans) = (Vec::new(), Vec::new());
            while let Some(first) = parser.peek().filter(|_| tokens.len() < MAX_TOKENS) {
                if let Some(token) = parser.token() {
                    tokens.push(token);
                    spans.push(first.span.start - start..lexemes[parser.at - 1].span.end - start);
                }
            }
            let (shape, text) = (Shape::new(tokens.iter().enumerate()), line[start..end].into());
            Self { part: part.clone(), tokens, shape, starts_line: number == 0, text, spans }
        };
        lexemes.chunk_by(is_one).enumerate().map(sentence).collect()
    }

    /// The shape without what stands in brackets.
    pub fn bare(&self) -> Shape {
        let mut depth = 0usize;
        Shape::new(self.tokens.iter().enumerate().filter(|(_, token)| {
            let is = |sign: &str| usize::from(matches!(token, Token::Plain(it) if it == sign));
            let inner = depth + is("(");
            depth = inner.saturating_sub(is(")"));
            inner == 0
        }))
    }

    /// The statement's words for these tokens.
    pub fn words(&self, tokens: Range<usize>) -> String {
        let spans = &self.spans[tokens];
        let text = spans.first().zip(spans.last()).map_or("", |(a, b)| &self.text[a.start..b.end]);
        let text = text.replace([OPEN, CLOSE], "");
        let text = pattern!(r"([_^])\{(\w+)\}").replace_all(&text, "$1$2");
        text.split_whitespace().collect::<Vec<_>>().join(" ")
    }

    pub fn all_words(&self) -> String {
        self.words(0..self.tokens.len())
    }

    /// What a word of the shape stands for, if it is a placeholder.
    pub fn token(&self, placeholder: &str) -> Option<&Token> {
        let number = placeholder.strip_prefix(char::is_uppercase)?;
        self.tokens.get(number.parse::<usize>().ok()?)
    }

    /// The formula that a placeholder or a numeral stands for.
    pub fn amount(&self, word: &str) -> Option<Formula> {
        match self.token(word) {
            Some(Token::Formula(formula)) => Some(formula.clone()),
            _ => numeral(word).map(Formula::text),
        }
    }

    /// Whether the name at this token has its range in brackets right after it.
    pub fn has_range_after(&self, token: usize) -> bool {
        match &self.tokens[token..] {
            [Token::Formula(name), Token::Plain(open), Token::Chain(chain, _), ..] => {
                open == "(" && chain.subjects().any(|it| Some(it) == name.symbol())
            }
            _ => false,
        }
    }

    /// The names that count characters, as in `a string of n letters`.
    pub fn lengths(&self) -> Vec<Symbol> {
        let phrase = pattern!(
            r"\b([NF]\d+) (?:\( R\d+ \) )?(?:@quality )*(?:characters|letters|digits|symbols)\b|\b(?:of|with) length (N\d+)"
        );
        let names = phrase.captures_iter(&self.shape.text).map(|it| it.extract::<1>().1[0]);
        names.filter_map(|it| self.token(it)).flat_map(Token::names).collect()
    }

    /// The names and runs in a piece of the shape.
    pub fn symbols(&self, shape: &str) -> Vec<Symbol> {
        let names = shape.split(' ').filter(|it| it.starts_with(['N', 'L']));
        names.filter_map(|it| self.token(it)).flat_map(Token::names).collect()
    }
}

impl Token {
    /// The names that it could introduce.
    pub fn names(&self) -> Vec<Symbol> {
        match self {
            Self::Formula(formula) => Vec::from_iter(formula.symbol().cloned()),
            Self::Chain(chain, _) => chain.subjects().cloned().collect(),
            Self::Run(run) => run.symbols.iter().map(|it| Symbol::new(&it.base, "i")).collect(),
            Self::Quote(text) => Symbol::list(text).filter(|it| it.len() > 1).unwrap_or_default(),
            Self::Plain(_) => Vec::new(),
        }
    }
}

impl Parser<'_> {
    /// The next token. A hyphen within a word is passed, and is none.
    fn token(&mut self) -> Option<Token> {
        let (start, lexeme) = (self.at, self.peek()?);
        let is_hyphen = |at: usize| match self.lexemes.get(at..at + 2) {
            Some([sign, word]) => {
                sign.text() == "-" && sign.is_glued && word.is_glued && word.is_word()
            }
            _ => false,
        };
        if is_hyphen(start) {
            self.at += 1;
            return None;
        }
        if let Some(chain) = self.chain() {
            let is_stray = |it: &Lexeme| {
                pattern!(r"^(?:[-+*/^_!?|%&<>=\[]|.=|b?mod|p?mod|log|sqrt|times|choose|oplus)$")
                    .is_match(it.text())
            };
            let before = start.checked_sub(1).map(|it| &self.lexemes[it]);
            let is_call = lexeme.is_glued
                && lexeme.text() == "("
                && before.is_some_and(|it| !it.text().starts_with(['(', ',']));
            let is_of_part = before.is_some_and(|it| it.text() == "of")
                && !chain.lists[0].iter().all(Formula::is_constant);
            let is_cut = is_of_part
                || self.peek().is_some_and(|it| {
                    (is_stray(it) && (it.text() != "-" || it.is_glued))
                        || (it.text().is_empty() && it.is_glued)
                        || (matches!(it.kind, LexemeKind::Number(_))
                            && self
                                .lexemes
                                .get(self.at + 1)
                                .is_none_or(|it| !it.text().starts_with('<')))
                });
            return Some(Token::Chain(chain, !(is_cut || is_call || before.is_some_and(is_stray))));
        }
        if let Some(run) = self.attempt(Self::run) {
            return Some(Token::Run(run));
        }
        let is_bracketed = |it: &Formula| lexeme.text() == "(" && it.0.len() == 3;
        let is_dash = lexeme.text() == "-"
            && self.lexemes.get(start + 1).is_some_and(|it| {
                !it.is_glued && it.text().is_empty() && !matches!(it.kind, LexemeKind::Number(_))
            });
        if let Some(formula) =
            self.attempt(|it| it.formula().filter(|it| !is_bracketed(it) && !is_dash))
        {
            let hyphen = usize::from(self.peek().is_some_and(|it| it.text() == "-"));
            let next = self
                .lexemes
                .get(self.at + hyphen)
                .filter(|it| it.is_word() && (it.is_glued || it.text() == "th"));
            return Some(match (next.map(Lexeme::text), formula.count()) {
                (Some("st" | "nd" | "rd" | "th"), count) => {
                    self.at += hyphen + 1;
                    let nth = ["first", "second", "third", "fourth", "fifth"];
                    Token::Plain(
                        count
                            .and_then(|it| nth.get(it.wrapping_sub(1)))
                            .unwrap_or(&"ith")
                            .to_string(),
                    )
                }
                // As in `x-coordinate` and `0-based`.
                (Some(word), _)
                    if hyphen == 1
                        && self.peek()?.is_glued
                        && !matches!(word, "digit" | "character" | "letter") =>
                {
                    Token::Plain("some".into())
                }
                // A factorial.
                _ if self.peek().is_some_and(|it| it.text() == "!" && it.is_glued) => {
                    Token::Plain("some".into())
                }
                _ => Token::Formula(formula),
            });
        }
        self.at += 1;
        Some(match &lexeme.kind {
            LexemeKind::Quote(text) => Token::Quote(text.clone()),
            _ => Token::Plain(lexeme.text().into()),
        })
    }

    fn run(&mut self) -> Option<Run> {
        let before = self.members();
        self.eat(&["..."])?;
        let after = self.members();
        let [first, last] =
            [&before, &after].map(|side| Vec::from_iter(side.iter().map(|it| &it.0)));
        let (run, taken, more) = Run::around(&first, &last)?;
        self.at = after[more - 1].1;
        (taken == before.len()).then_some(run)
    }

    /// Symbols with or without commas, each with the place after it.
    fn members(&mut self) -> Vec<(Symbol, usize)> {
        let mut members = Vec::new();
        if self.at > 0 && self.lexemes[self.at - 1].text() == "..." {
            while self.eat(&[",", "and"]).is_some() {}
        }
        while let Some(LexemeKind::Symbol(symbol)) = self.peek().map(|it| &it.kind)
            && members.len() < MAX_RUN
        {
            self.at += 1;
            let symbol = self.indexed(symbol);
            members.push((symbol, self.at));
            self.eat(&[","]);
        }
        members
    }
}
