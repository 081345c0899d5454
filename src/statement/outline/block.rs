//! An outline from a format block, which draws the lines of a file with their names.

use super::{Mention, Outline, OutlineItem, OutlineStep};
use crate::statement::language::{Formula, Run, Sentence, Span, Symbol, Token};
use crate::statement::pattern::pattern;
use crate::statement::sections::Part;

/// The most lines that one pass of a loop is drawn with.
const MAX_PERIOD: usize = 6;
const MAX_LINES: usize = 200;

enum Drawn<'s> {
    Name(&'s Symbol),
    Run(&'s Run),
    /// A word or a number that the file has as it stands.
    Literal,
}

/// A line of a block. It is an ellipsis if it has no items.
struct DrawnLine<'s> {
    sentence: usize,
    items: Vec<Drawn<'s>>,
}

impl<'s> DrawnLine<'s> {
    fn of(number: usize, sentence: &'s Sentence) -> Option<Self> {
        let is_drawn = pattern!(r"^(?:(?:[NL]\d+ ?)+|(?:(?:\.\.\.|[.:]) ?)+)$");
        // One that starts with a literal is the form of a query.
        let shape = &sentence.shape.text;
        let has_literal = pattern!(r"^(?:[NL]\d+ )+(?:K\d+|[a-z]+(?: [NL]\d+){2,})$")
            .is_match(shape)
            && !pattern!(r"\b(?:@common|@holds|@noun)").is_match(shape);
        let items = sentence.tokens.iter().filter_map(|token| match token {
            Token::Formula(formula) => Some(formula.symbol().map_or(Drawn::Literal, Drawn::Name)),
            Token::Run(run) => Some(Drawn::Run(run)),
            Token::Plain(_) if has_literal => Some(Drawn::Literal),
            _ => None,
        });
        (sentence.part == Part::Input
            && sentence.starts_line
            && (has_literal || is_drawn.is_match(shape)))
        .then(|| Self { sentence: number, items: items.collect() })
    }

    fn symbols(&self) -> impl Iterator<Item = &'s Symbol> {
        self.items.iter().flat_map(|item| match *item {
            Drawn::Name(symbol) => std::slice::from_ref(symbol),
            Drawn::Run(run) => &run.symbols,
            Drawn::Literal => &[],
        })
    }

    /// Whether it may be another pass of the same loop. The last row of a triangle has no ellipsis.
    fn is_like(&self, other: &Self) -> bool {
        let bases = |line: &Self| {
            let mut bases = Vec::from_iter(line.symbols().map(|it| it.base.to_lowercase()));
            bases.dedup();
            bases
        };
        !self.items.is_empty() && bases(self) == bases(other)
    }

    /// Whether it stands for something that is drawn elsewhere, as `query_1` does.
    fn is_placeholder(&self, kind: &regex::Regex) -> bool {
        matches!(self.items[..], [Drawn::Name(symbol)] if kind.is_match(&symbol.base))
    }
}

pub fn read(sentences: &[Sentence]) -> Outline {
    let lines = sentences.iter().enumerate().filter_map(|it| DrawnLine::of(it.0, it.1));
    let mut lines = Vec::from_iter(lines.take(MAX_LINES));
    lines.dedup_by(|a, b| a.items.is_empty() && b.items.is_empty());
    let mut outline = Outline::default();
    let mut rest = &lines[..];
    while let Some(dots) = rest.iter().position(|it| it.items.is_empty()) {
        let (before, after) = (&rest[..dots], &rest[dots + 1..]);
        let (period, taken, more) = passes(before, after);
        let (single, drawn) = before.split_at(before.len() - taken);
        single.iter().for_each(|line| outline.add_drawn(line, None));
        if period > 0 {
            outline.add_loop(&drawn[..period], after[..more].rchunks(period).next());
        }
        rest = &after[more..];
    }
    // What is drawn after a list of queries is their forms.
    if !outline.ends_untold() {
        rest.iter().for_each(|line| outline.add_drawn(line, None));
    }
    // Rows that nothing before them can count go on to the end of the file.
    if let [rows @ OutlineStep::Rows { count: None, .. }, _] = &mut outline.steps[..] {
        *rows = OutlineStep::Cases(None);
    }
    let has_cases = |it: &Sentence| pattern!(r"\b@cases").is_match(&it.shape.text);
    outline.fold_cases(sentences.iter().any(has_cases));
    outline
}

/// The lines in one pass of the loop around an ellipsis, and how many on each side are its passes.
fn passes(before: &[DrawnLine<'_>], after: &[DrawnLine<'_>]) -> (usize, usize, usize) {
    let are_like = |a: &[DrawnLine<'_>], b: &[DrawnLine<'_>]| {
        a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.is_like(b))
    };
    let mut periods = 1..=MAX_PERIOD.min(before.len()).min(after.len());
    let period = periods.find(|&it| are_like(&before[before.len() - it..], &after[..it]));
    let is_numbered = before.last().is_some_and(|it| it.symbols().all(|it| !it.indices.is_empty()));
    let Some(period) = period.or(is_numbered.then_some(1)) else { return (0, 0, 0) };
    let pass = &before[before.len() - period..];
    let taken = before.rchunks(period).take_while(|it| are_like(it, pass)).count();
    let more = after.chunks(period).take_while(|it| are_like(it, pass)).count();
    (period, taken * period, more * period)
}

/// The length of row i, if one of the first and the last row is a list and the other a single value.
fn triangle(first: &DrawnLine<'_>, last: &DrawnLine<'_>) -> Option<Formula> {
    match (&first.items[..], &last.items[..]) {
        ([Drawn::Run(run)], [Drawn::Name(_)]) => {
            Formula::parse(&format!("{}-i+1", run.span.length()))
        }
        ([Drawn::Name(_)], [Drawn::Run(_)]) => Formula::parse("i"),
        _ => None,
    }
}

impl Outline {
    /// A block that starts with `T` may draw its cases as rows, or draw two of them.
    pub(super) fn fold_cases(&mut self, speaks_of_cases: bool) -> Option<()> {
        let symbol = |step: &OutlineStep| match step {
            OutlineStep::Line(items) => self.values[items[0].values()[0]].symbol.clone(),
            _ => None,
        };
        let OutlineStep::Line(items) = self.steps.first().filter(|_| !self.has_cases())? else {
            return None;
        };
        let [OutlineItem::Value(counter)] = items[..] else { return None };
        let name = symbol(&self.steps[0])
            .filter(|it| it.flat() == "T" || (speaks_of_cases && it.flat() == "t"))?;
        let first = symbol(self.steps.get(1)?);
        match &self.steps[1] {
            OutlineStep::Rows { count, .. }
                if count.as_ref().is_none_or(|it| it.symbol() == Some(&name)) =>
            {
                _ = self.steps.remove(1)
            }
            _ => self.truncate(
                2 + self.steps[2..].iter().position(|it| first.is_some() && symbol(it) == first)?,
            ),
        }
        self.steps.insert(1, OutlineStep::Cases(Some(counter)));
        Some(())
    }

    fn add_loop(&mut self, first: &[DrawnLine<'_>], last: Option<&[DrawnLine<'_>]>) {
        let ends = first[0].symbols().next().zip(last.and_then(|it| it[0].symbols().next()));
        let span = ends.and_then(|(first, last)| Span::between(first, last));
        let count = span.as_ref().and_then(|it| Formula::parse(&it.length()));
        if first[0].is_placeholder(pattern!(r"(?i-u)^(?:case|test|data ?set)")) && !self.has_cases()
        {
            let counter = count.as_ref().and_then(Formula::symbol);
            let counter = counter.and_then(|it| super::find(&self.values, it, usize::MAX).pop());
            return self.steps.push(OutlineStep::Cases(counter));
        }
        self.steps.push(OutlineStep::Rows { count, is_block: first.len() > 1 });
        if first[0].is_placeholder(pattern!(r"(?i-u)^(?:query|operation|command|event)")) {
            return self.add_untold_line((first[0].sentence, 0));
        }
        if let ([first], Some([last])) = (first, last)
            && let Some(length) = triangle(first, last)
        {
            let symbol = first.symbols().next().map(|it| Symbol::new(&it.base, "i,j"));
            let value = self.add(Mention {
                symbol,
                place: Some((first.sentence, 0)),
                ..Mention::default()
            });
            return self
                .steps
                .push(OutlineStep::Line(vec![OutlineItem::Array(vec![value], Some(length))]));
        }
        first.iter().for_each(|line| self.add_drawn(line, Some(span.as_ref())));
    }

    /// `rows` is there within a loop, with the subscript that runs if that is known.
    fn add_drawn(&mut self, line: &DrawnLine<'_>, rows: Option<Option<&Span>>) {
        let mention = |symbol: &Symbol, run: Option<&Run>| {
            let span = rows.flatten();
            let symbol = match (run, rows) {
                (Some(_), Some(_)) => Symbol::new(&symbol.base, "i,j"),
                (Some(_), None) => symbol.running(None),
                (None, Some(_)) => symbol.running(Some(span.map_or(0, |it| it.position))),
                (None, None) => symbol.clone(),
            };
            Mention {
                symbol: Some(symbol),
                place: Some((line.sentence, 0)),
                length: run.and_then(Run::length),
                first_index: run.map(|it| &it.span).or(span).and_then(Span::start),
                ..Mention::default()
            }
        };
        let items = line.items.iter().map(|item| match *item {
            Drawn::Name(symbol) => OutlineItem::Value(self.add(mention(symbol, None))),
            Drawn::Literal => OutlineItem::Value(self.add(Mention::default())),
            Drawn::Run(run) => {
                let values = run.symbols.iter().map(|it| self.add(mention(it, Some(run))));
                OutlineItem::Array(values.collect(), run.length())
            }
        });
        let step = OutlineStep::Line(items.collect());
        self.steps.push(step);
    }
}
