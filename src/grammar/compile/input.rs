//! The `input` section, to steps.

use super::compiler::Compiler;
use super::kinds::{self, Claims};
use super::lower::{self, Lowering};
use super::names::{Meaning, Names};
use crate::description::{
    Alternative, Atom, CasesEnd, Claim, Constraint, FIRST_WORDS, Form, Formula, InputBlock,
    InputEntry, InputItem, Result, SourceLine, SourcePlace, TokenPart, all_entries,
};
use crate::grammar::{
    Builder, Ending, Expr, FILE, FieldId, Interval, Item, Literal, RepeatKind, Step, ValueKind,
};

/// Each item, line end and start or end of a block is a step.
const MAX_STEPS: usize = 2_000;

struct InputCompiler<'l, 'a> {
    builder: Builder,
    names: Names,
    claims: Claims<'l, 'a>,
    /// The integers that need more than 64 bits.
    wide: &'l [String],
    /// The first step of each `one of` being read.
    one_ofs: Vec<usize>,
    /// Whether a limit asks for an element, and so may wait for the end of any repeat.
    has_elements: bool,
    /// Each repeat's block, and where its count stands.
    counts: Vec<(usize, SourcePlace<'a>)>,
}

pub fn compile<'a>(
    lines: &InputBlock<'a>,
    limits: &[&Constraint<'a>],
    wide: &[String],
) -> Result<Compiler<'a>> {
    let conditions = all_entries(lines).into_iter().filter_map(|entry| match entry {
        InputEntry::If { condition, .. } => Some(condition),
        _ => None,
    });
    let claims = Claims { limits, conditions: &conditions.collect::<Vec<_>>() };
    let is_element = |part: &Formula<'_>| matches!(part.form, Form::Element(_));
    let has_elements = claims.leaves().flat_map(Claim::formulas).any(|it| it.any(&mut &is_element));
    let (builder, names, one_ofs, counts) = Default::default();
    let mut layout = InputCompiler { builder, names, claims, wide, one_ofs, has_elements, counts };
    if !lines.iter().any(|line| matches!(line.content, InputEntry::Cases { .. })) {
        layout.builder.open_cases(Ending::Single);
    }
    layout.block(lines)?;
    let InputCompiler { builder, names, counts, .. } = layout;
    Ok(Compiler::new(builder.finish(), names, &counts))
}

/// The name of each value that the input has.
pub fn value_names<'a>(lines: &InputBlock<'a>) -> Vec<&'a str> {
    let parts =
        all_entries(lines).into_iter().flat_map(InputEntry::items).flat_map(InputItem::parts);
    parts
        .filter_map(|part| if let Atom::Name(name) = part.atom { Some(name) } else { None })
        .collect()
}

fn first_word(items: &[InputItem<'_>]) -> Option<Literal> {
    match items.first()? {
        InputItem::Array(items, _) | InputItem::List(_, items) => first_word(items),
        InputItem::Token(parts) => match &parts.first()?.atom {
            Atom::Word(word) => Some(Literal::new(&word.text)),
            Atom::Name(_) => None,
        },
    }
}

impl<'a> InputCompiler<'_, 'a> {
    fn here(&self) -> (usize, usize) {
        (self.builder.grammar.steps.len(), self.builder.block)
    }

    fn block(&mut self, lines: &InputBlock<'a>) -> Result<()> {
        let is_top = [FILE, self.builder.grammar.cases].contains(&self.builder.block);
        let mut premise = None;
        for line in lines {
            match &line.content {
                InputEntry::Blank => self.line(line.place, &[])?,
                InputEntry::Line(items) => self.line(line.place, items)?,
                InputEntry::Repeat { count, row, body } => self.repeat(count, *row, body)?,
                InputEntry::OneOf(lines) => self.one_of(lines)?,
                InputEntry::If { condition, body } => {
                    self.branch(premise.insert(condition), true, body)?
                }
                InputEntry::Else(body) => {
                    premise.iter().try_for_each(|it| self.branch(it, false, body))?
                }
                InputEntry::Cases { place, end, body } => self.cases(*place, end, body)?,
            }
            let is_block = !matches!(
                line.content,
                InputEntry::Blank | InputEntry::Line(_) | InputEntry::Cases { .. }
            );
            if is_block && (is_top || self.has_elements) {
                self.builder.push(Step::Mark);
            }
        }
        Ok(())
    }

    /// The block for where `condition` holds, or for where it does not.
    fn branch(
        &mut self,
        condition: &Constraint<'a>,
        holds: bool,
        body: &InputBlock<'a>,
    ) -> Result<()> {
        let (here, grammar) = (self.here(), &mut self.builder.grammar);
        let Constraint { place, text, claim, .. } = condition;
        for leaf in claim.leaves() {
            if matches!(leaf, Claim::Member(..))
                || !leaf.formulas().into_iter().any(Formula::has_name)
            {
                return Err(place.mistake("an \"if\" compares single values of the input"));
            }
            leaf.formulas()
                .into_iter()
                .try_for_each(|it| lower::require_single(grammar, &self.names, it, here))?;
        }
        let condition =
            Lowering::new(grammar, &self.names, here, false).condition(*place, claim, holds)?;
        self.builder.open_repeat(Expr::Holds(Box::new(condition)), text, RepeatKind::Branch);
        self.block(body)?;
        self.builder.push(Step::Mark);
        self.builder.close_repeat();
        Ok(())
    }

    fn cases(
        &mut self,
        place: SourcePlace<'a>,
        end: &CasesEnd<'a>,
        body: &InputBlock<'a>,
    ) -> Result<()> {
        let ending = match end {
            CasesEnd::Count(count) => match self.count(count)? {
                Expr::Slot(slot) => Ending::Counted(slot),
                _ => return Err(place.mistake("the number of cases is a value of the input")),
            },
            CasesEnd::ClosingLine(words) => {
                let words = words.iter().map(|word| Literal::new(&word.text)).collect();
                Ending::Closing { words, needs_line: false }
            }
            CasesEnd::EndOfFile => Ending::EndOfFile,
        };
        self.builder.open_cases(ending);
        self.counts.push((self.builder.block, place));
        self.block(body)
    }

    fn count(&mut self, count: &Formula<'a>) -> Result<Expr> {
        let here = self.here();
        lower::count(&mut self.builder.grammar, &self.names, count, here)
    }

    fn open_repeat(&mut self, count: &Formula<'a>, kind: RepeatKind) -> Result<()> {
        let expr = self.count(count)?;
        self.counts.push((self.builder.open_repeat(expr, count.text, kind), count.place));
        Ok(())
    }

    fn repeat(
        &mut self,
        count: &Formula<'a>,
        row: Option<(SourcePlace<'a>, &str)>,
        body: &InputBlock<'a>,
    ) -> Result<()> {
        self.open_repeat(count, RepeatKind::Lines)?;
        if let Some((place, name)) = row {
            let (index, here) =
                (self.builder.grammar.repeat(self.builder.block).index, self.here());
            self.builder.grammar.slots[index].name = name.to_owned();
            self.require_new(place, name)?;
            self.names.add(name, index, Meaning::Row, vec![here]);
        }
        self.block(body)?;
        self.builder.close_repeat();
        Ok(())
    }

    fn one_of(&mut self, lines: &[SourceLine<'a, Alternative<'a>>]) -> Result<()> {
        let (step, mut firsts) = (self.builder.open_one_of(lines.len()), Vec::new());
        self.one_ofs.push(step);
        for line in lines {
            let value = |word: &Literal| word.text.parse::<i64>().map_err(|_| word.text.clone());
            let first =
                first_word(&line.content.items).filter(|first| !firsts.contains(&value(first)));
            let first = first.ok_or_else(|| line.place.mistake(FIRST_WORDS))?;
            firsts.push(value(&first));
            self.builder.open_line(step, first);
            self.line(line.place, &line.content.items)?;
            if !line.content.body.is_empty() {
                self.block(&line.content.body)?;
                self.builder.push(Step::Mark);
            }
            self.builder.close_line(step);
        }
        self.one_ofs.pop();
        Ok(())
    }

    fn line(&mut self, place: SourcePlace<'a>, items: &[InputItem<'a>]) -> Result<()> {
        self.items(items, true)?;
        self.builder.push(Step::LineEnd);
        self.check_size(place)
    }

    fn check_size(&self, place: SourcePlace<'a>) -> Result<()> {
        match self.builder.grammar.steps.len() {
            ..=MAX_STEPS => Ok(()),
            _ => Err(place
                .mistake("over 2,000 items and lines, the most for an input section; use arrays")),
        }
    }

    fn items(&mut self, items: &[InputItem<'a>], end_line: bool) -> Result<()> {
        for (item, number) in items.iter().zip(1..) {
            match item {
                InputItem::Token(parts) => self.token(parts, end_line && number == items.len())?,
                InputItem::Array(items, length) => {
                    self.open_repeat(length, RepeatKind::Array)?;
                    self.items(items, false)?;
                    self.builder.close_repeat();
                }
                InputItem::List(place, _) if !end_line => {
                    return Err(place.mistake("an array inside another needs a length"));
                }
                InputItem::List(place, row) => self.list(*place, row, items.get(number))?,
            }
        }
        Ok(())
    }

    /// An array that runs to the end of its line, or up to the word that is `next`.
    fn list(
        &mut self,
        place: SourcePlace<'a>,
        row: &[InputItem<'a>],
        next: Option<&InputItem<'a>>,
    ) -> Result<()> {
        let is_word =
            |item: &InputItem<'_>| matches!(item, InputItem::Token(parts) if parts.len() == 1);
        let stop = next.map(|next| {
            first_word(std::slice::from_ref(next)).filter(|_| is_word(next)).ok_or_else(|| {
                place.mistake("nothing shows where this array ends; put it last on its line or before a word, or give it a length")
            })
        });
        let stop = stop.transpose()?;
        let name = row.iter().flat_map(InputItem::parts).find_map(|part| match part.atom {
            Atom::Name(name) => Some(name),
            Atom::Word(_) => None,
        });
        let name = name.filter(|_| row.iter().all(|it| matches!(it, InputItem::Token(_))));
        let name = name.ok_or_else(|| {
            place.mistake("an array without a length has names, and no further array")
        })?;
        let text = format!("size({name})");
        let field = self.builder.add_field(&text);
        let slot = self.builder.grammar.fields[field].slot;
        self.builder.grammar.slots[slot].own = Interval::from(0);
        self.builder.push(Step::Size { field, width: row.len(), stop });
        self.builder.open_repeat(Expr::Slot(slot), &text, RepeatKind::Array);
        self.items(row, false)?;
        self.builder.close_repeat();
        Ok(())
    }

    fn token(&mut self, parts: &[TokenPart<'a>], is_last: bool) -> Result<()> {
        for &TokenPart { place, ref atom, joint } in parts {
            self.check_size(place)?;
            let item = match atom {
                Atom::Name(name) => {
                    Item::Field(self.field(place, name, is_last && joint.is_none())?)
                }
                Atom::Word(word) => Item::Literal(Literal::new(&word.text)),
            };
            let joint = joint.map(|joint| joint as u8);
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
        }
        Ok(())
    }

    fn require_new(&self, place: SourcePlace<'a>, name: &str) -> Result<()> {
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
    fn field(&mut self, place: SourcePlace<'a>, name: &str, ends_line: bool) -> Result<FieldId> {
        let (here, grammar) = (self.here(), &self.builder.grammar);
        let line = |one_of: usize, step: usize| match &grammar.steps[one_of] {
            Step::OneOf { lines, .. } => {
                lines.iter().rposition(|it| grammar.blocks[it.1].steps.start <= step)
            }
            _ => None,
        };
        let parts_from_here = |step: usize| {
            self.one_ofs.iter().copied().find(|&it| it < step && line(it, step) != line(it, here.0))
        };
        if let Some(known) = self.names.position(name)
            && let named = &mut self.names.0[known]
            && let Meaning::Field(field) = named.meaning
            && let Some(Some(one_of)) = named.reads.iter().map(|read| parts_from_here(read.0)).min()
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
        kinds::decide(&mut self.builder.grammar, field, self.claims, ends_line)?;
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
