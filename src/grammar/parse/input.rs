//! The `input` section, to steps.

use super::compiler::Compiler;
use super::formula::{self, Formula};
use super::limit::Written;
use super::lower;
use super::names::{Meaning, Names};
use super::outline::{MAX_DEPTH, Node};
use super::scanner::{Place, Scanner};
use super::{Result, kinds};
use crate::grammar::{Builder, Ending, Expr, FILE, FieldId, Item, Literal, Step, ValueKind};
use crate::text::lexer::MAX_TOKEN;

/// Each item, line end and start or end of a block is a step.
const MAX_STEPS: usize = 2_000;
const JOINTS: [char; 5] = ['-', '/', ':', ',', ';'];

struct Layout<'l, 'a> {
    builder: Builder,
    names: Names,
    limits: &'l [&'l Written<'a>],
    /// The integers that need more than 64 bits.
    wide: &'l [String],
    /// The first step of the `one of` being read.
    one_of: Option<usize>,
    /// Each repeat's block, and where its count stands.
    counts: Vec<(usize, Place<'a>)>,
}

pub fn compile<'a>(
    section: &Node<'a>,
    limits: &[&Written<'a>],
    wide: &[String],
) -> Result<Compiler<'a>> {
    let lines = block_under(section)?;
    let (builder, names) = Default::default();
    let mut layout = Layout { builder, names, limits, wide, one_of: None, counts: Vec::new() };
    let starts_cases = |node: &Node<'_>| Scanner::new(node.place).eat_word("cases");
    let body = match lines.iter().position(starts_cases) {
        Some(at) if at + 1 < lines.len() => {
            let advice = "the cases come last; indent this line if it is part of a case";
            return Err(lines[at + 1].place.mistake(advice));
        }
        Some(at) => {
            layout.block(&lines[..at])?;
            layout.cases(&lines[at])?;
            block_under(&lines[at])?
        }
        None => {
            layout.builder.open_cases(Ending::Single);
            lines
        }
    };
    layout.block(body)?;
    let Layout { builder, names, counts, .. } = layout;
    Ok(Compiler::new(builder.finish(), names, &counts))
}

fn block_under<'n, 'a>(node: &'n Node<'a>) -> Result<&'n [Node<'a>]> {
    match &node.children[..] {
        [] => Err(node
            .place
            .mistake("nothing is under this line; indent the lines that belong to it")),
        lines => Ok(lines),
    }
}

fn end_of_heading(scanner: &mut Scanner<'_>) -> Result<()> {
    scanner.expect(":")?;
    scanner.finish("put the block on the next lines, indented")
}

/// A number or a quoted word, if one comes next.
fn literal(scanner: &mut Scanner<'_>) -> Result<Option<Literal>> {
    let place = scanner.place();
    let text = match (scanner.rest().as_bytes(), scanner.quoted()?) {
        (_, Some(word)) => word,
        ([b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..], _) => {
            scanner.eat("-");
            if scanner.run(|c| c.is_ascii_alphanumeric() || c == '.').contains(char::is_alphabetic)
            {
                return Err(place.mistake("a name starts with a letter; put a word in quotes"));
            }
            scanner.since(place).to_owned()
        }
        _ => return Ok(None),
    };
    if text.is_empty()
        || text.len() > MAX_TOKEN
        || text.contains(|c: char| c.is_whitespace() || c == '\u{feff}')
    {
        return Err(
            place.mistake("a word has 1 to 1,024 bytes and no space; quote each word by itself")
        );
    }
    Ok(Some(Literal::new(&text)))
}

impl<'a> Layout<'_, 'a> {
    fn here(&self) -> (usize, usize) {
        (self.builder.grammar.steps.len(), self.builder.block)
    }

    fn block(&mut self, lines: &[Node<'a>]) -> Result<()> {
        let is_top = [FILE, self.builder.grammar.cases].contains(&self.builder.block);
        for node in lines {
            let (mut scanner, mut ahead) = (Scanner::new(node.place), Scanner::new(node.place));
            if scanner.eat_word("cases") {
                return Err(node
                    .place
                    .mistake("\"cases\" cannot be inside a block; write \"repeat\" here"));
            } else if scanner.eat_word("repeat") {
                self.repeat(scanner, node)?;
            } else if ahead.eat_word("one")
                && ahead.eat_word("of")
                && (!node.children.is_empty() || ahead.rest().starts_with(':'))
            {
                end_of_heading(&mut ahead)?;
                self.one_of(block_under(node)?)?;
            } else {
                self.line(node)?;
                continue;
            }
            if is_top {
                self.builder.push(Step::Mark);
            }
        }
        Ok(())
    }

    fn cases(&mut self, node: &Node<'a>) -> Result<()> {
        let (mut scanner, mut ahead) = (Scanner::new(node.place), Scanner::new(node.place));
        let usage = "write \"cases t:\", \"cases until 0 0:\" or \"cases until end:\"";
        scanner.eat_word("cases");
        let is_until =
            ahead.eat_word("cases") && ahead.eat_word("until") && !ahead.rest().starts_with(':');
        let place = scanner.place();
        let ending = if !is_until {
            let count = formula::name(&mut scanner).map_err(|_| place.mistake(usage))?;
            let Expr::Slot(slot) = self.count(&count)? else { return Err(place.mistake(usage)) };
            Ending::Counted(slot)
        } else if scanner.eat_word("until") && scanner.eat_word("end") {
            Ending::EndOfFile
        } else {
            let words = std::iter::from_fn(|| literal(&mut scanner).transpose()).take(MAX_DEPTH);
            let words = words.collect::<Result<Vec<_>>>()?;
            if words.is_empty() {
                return Err(scanner.unexpected(format!("put a closing word in quotes, or {usage}")));
            }
            Ending::Closing { words, needs_line: false }
        };
        self.builder.open_cases(ending);
        self.counts.push((self.builder.block, place));
        end_of_heading(&mut scanner)
    }

    fn count(&mut self, count: &Formula<'a>) -> Result<Expr> {
        let here = self.here();
        lower::count(&mut self.builder.grammar, &self.names, count, here)
    }

    fn open_repeat(&mut self, count: &Formula<'a>, is_array: bool) -> Result<()> {
        let expr = self.count(count)?;
        self.counts.push((self.builder.open_repeat(expr, count.text, is_array), count.place));
        Ok(())
    }

    fn repeat(&mut self, mut scanner: Scanner<'a>, node: &Node<'a>) -> Result<()> {
        self.open_repeat(&formula::parse(&mut scanner)?, false)?;
        if scanner.eat_word("as") {
            let place = scanner.place();
            let name = scanner
                .name()
                .ok_or_else(|| scanner.unexpected("expected a name for the row's number"))?;
            let (index, here) =
                (self.builder.grammar.repeat(self.builder.block).index, self.here());
            self.builder.grammar.slots[index].name = name.to_owned();
            self.require_new(place, name)?;
            self.names.add(name, index, Meaning::Row, vec![here]);
        }
        end_of_heading(&mut scanner)?;
        self.block(block_under(node)?)?;
        self.builder.close_repeat();
        Ok(())
    }

    fn one_of(&mut self, lines: &[Node<'a>]) -> Result<()> {
        let (step, mut firsts) = (self.builder.open_one_of(lines.len()), Vec::new());
        self.one_of = Some(step);
        for node in lines {
            let mut scanner = Scanner::new(node.place);
            let first = literal(&mut scanner)?.filter(|_| !scanner.raw().starts_with(JOINTS));
            let value = |word: &Literal| word.text.parse::<i64>().map_err(|_| word.text.clone());
            let Some(first) = first.filter(|first| !firsts.contains(&value(first))) else {
                let advice =
                    "start it with a number or a quoted word that no other line has, as in 1 l r";
                return Err(node.place.mistake(format!(
                    "each line of a \"one of\" is known by its first word; {advice}"
                )));
            };
            firsts.push(value(&first));
            self.builder.open_line(step, first);
            self.line(node)?;
            self.builder.close_line(step);
        }
        self.one_of = None;
        Ok(())
    }

    fn line(&mut self, node: &Node<'a>) -> Result<()> {
        let mut scanner = Scanner::new(node.place);
        if scanner.eat_word("blank") {
            scanner.finish("\"blank\" is a line by itself, and cannot be a name")?;
        } else {
            self.items(&mut scanner, 0)?;
            scanner.finish("expected a name, a number or a quoted word")?;
        }
        node.leaf()?;
        self.builder.push(Step::LineEnd);
        self.check_size(node.place)
    }

    fn check_size(&self, place: Place<'a>) -> Result<()> {
        match self.builder.grammar.steps.len() {
            ..=MAX_STEPS => Ok(()),
            _ => Err(place
                .mistake("over 2,000 items and lines, the most for an input section; use arrays")),
        }
    }

    /// Reads items up to the end of the line or a closing bracket.
    fn items(&mut self, scanner: &mut Scanner<'a>, depth: usize) -> Result<()> {
        loop {
            let place = scanner.place();
            self.check_size(place)?;
            if depth > MAX_DEPTH {
                return Err(place.mistake("over 32 levels of brackets, the most for a line"));
            }
            // A length stands after its items, and is needed before them.
            let mut after = *scanner;
            let is_group = skip_item(&mut after)?;
            let length = after.eat("[").then(|| formula::parse(&mut after)).transpose()?;
            if let Some(length) = &length {
                after.expect("]")?;
                if after.rest().starts_with('[') {
                    let (rows, name) = (length.text, Scanner::new(place).name().unwrap_or("a"));
                    let advice = format!("write \"repeat {rows}:\" with {name}[...] under it");
                    return Err(
                        place.mistake(format!("an array is one line; for a table, {advice}"))
                    );
                }
                self.open_repeat(length, true)?;
            } else if is_group {
                return Err(after.unexpected("expected a length, as in (x y)[n]"));
            }
            let is_last = length.is_none() && after.is_done();
            if scanner.eat("(") {
                self.items(scanner, depth + 1)?;
                scanner.expect(")")?;
            } else {
                self.token(scanner, is_last)?;
            }
            if length.is_some() {
                self.builder.close_repeat();
            }
            *scanner = after;
            if scanner.is_done() || scanner.rest().starts_with(')') {
                return Ok(());
            } else if !scanner.raw().starts_with(char::is_whitespace) {
                return Err(scanner.unexpected(
                    "items are separated by a space, and single values joined by one of - / : , ;",
                ));
            }
        }
    }

    /// Reads a name or a literal, or several that are joined.
    fn token(&mut self, scanner: &mut Scanner<'a>, is_last: bool) -> Result<()> {
        loop {
            let place = scanner.place();
            let item = match scanner.name() {
                Some(name) => Item::Field(self.field(place, name)?),
                None => Item::Literal(
                    literal(scanner)?.ok_or_else(|| scanner.unexpected("expected a name"))?,
                ),
            };
            let joint = scanner.raw().starts_with(JOINTS).then(|| scanner.take(1).as_bytes()[0]);
            if let Item::Field(field) = item
                && let ValueKind::Text(text) = &self.builder.grammar.fields[field].kind
            {
                let holds = |byte: u8| match &text.words {
                    Some(words) => words.iter().any(|word| word.as_bytes()[1..].contains(&byte)),
                    None => text.class.contains(byte),
                };
                if text.runs_to_line_end && (!is_last || joint.is_some()) {
                    return Err(place.mistake("a string with spaces is the rest of its line; put it last, outside any array"));
                } else if joint.is_some_and(holds) {
                    return Err(place.mistake(
                        "this string may hold the punctuation after it; take that out of its class",
                    ));
                }
            }
            self.builder.read(item, joint);
            if joint.is_none() {
                return Ok(());
            }
            self.check_size(place)?;
        }
    }

    fn require_new(&self, place: Place<'a>, name: &str) -> Result<()> {
        match name {
            "cases" | "repeat" | "blank" => {
                Err(place.mistake(format!("\"{name}\" cannot be a name; choose another")))
            }
            _ if self.names.position(name).is_some() => Err(place.mistake(format!(
                "{name} is used twice; give this one another name, such as {name}2"
            ))),
            _ => Ok(()),
        }
    }

    /// The field that `name` reads here: a new one, unless an earlier line of this `one of` has it.
    fn field(&mut self, place: Place<'a>, name: &str) -> Result<FieldId> {
        let (here, grammar) = (self.here(), &self.builder.grammar);
        if let (Some(one_of), Some(known)) = (self.one_of, self.names.position(name))
            && let named = &mut self.names.0[known]
            && let Meaning::Field(field) = named.meaning
            && let Step::OneOf { lines, .. } = &grammar.steps[one_of]
            && let line_start = grammar.blocks[lines[lines.len() - 1].1].steps.start
            && named.reads.iter().all(|&(step, _)| (one_of..line_start).contains(&step))
        {
            named.reads.push(here);
            let block = grammar.block_at(one_of);
            for slot in grammar.fields[field].slots() {
                self.builder.grammar.slots[slot].block = block;
            }
            return Ok(field);
        }
        self.require_new(place, name)?;
        let field = self.builder.add_field(name);
        kinds::decide(&mut self.builder.grammar, field, self.limits)?;
        if self.wide.iter().any(|wide| wide == name) {
            self.builder.grammar.fields[field].kind = ValueKind::WideInteger;
        }
        self.names.add(
            name,
            self.builder.grammar.fields[field].slot,
            Meaning::Field(field),
            vec![here],
        );
        Ok(field)
    }
}

/// Moves past a token or a bracketed group, without its length. Returns whether it is a group.
fn skip_item(scanner: &mut Scanner<'_>) -> Result<bool> {
    let place = scanner.place();
    if scanner.eat("(") {
        let mut open = 1;
        while open > 0 {
            if scanner.is_done() {
                return Err(place.mistake("this is never closed; add )"));
            }
            match scanner.eat_any(&[("(", 1), (")", -1)]) {
                Some(change) => open += change,
                None if scanner.quoted()?.is_some() => {}
                None => drop(scanner.run(|c| !"()\"#".contains(c))),
            }
        }
        return Ok(true);
    }
    loop {
        if scanner.name().is_none() && literal(scanner)?.is_none() {
            return Err(scanner.unexpected(
                "expected a name, a number or a quoted word; write a[n] for n values",
            ));
        } else if !scanner.raw().starts_with(JOINTS) {
            return Ok(false);
        }
        let joint = scanner.place();
        let mark = scanner.take(1);
        if scanner.is_done() && mark == ":" {
            return Err(
                place.mistake("a block starts with \"repeat n:\", \"one of:\" or \"cases t:\"")
            );
        } else if scanner.is_done() || scanner.raw().starts_with(char::is_whitespace) {
            return Err(joint.mistake(format!(
                "write a b for values with a space between, or a{mark}b for joined ones"
            )));
        }
    }
}
