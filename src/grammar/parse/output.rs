//! The `output` section.

use super::compiler::Compiler;
use super::formula::{self, Form, Formula};
use super::lower::Lowering;
use super::names::Meaning;
use super::outline::Node;
use super::scanner::{Place, Scanner, is_name_part, suggest};
use super::{Result, pasted};
use crate::grammar::output::{Answer, Argument, Arguments, Blank, GameName, Output, Shown};
use crate::grammar::output::{TOLERANCES, is_tolerance};
use crate::grammar::{Expr, FILE, Int};
use crate::text::lexer::MAX_NUMBER;

const SETTINGS: [&str; 7] = ["label", "blank", "tolerance", "letter-case", "answer", "lose", "win"];

/// Each game's name, its call, and its own words for a loss and a win.
const GAMES: [(&str, GameName, &str, &[&str]); 3] = [
    ("take_away", GameName::TakeAway, "take_away(n, k)", &["lose"]),
    ("fibonacci_nim", GameName::FibonacciNim, "fibonacci_nim(n)", &["Second win", "First win"]),
    ("stone_game_ii", GameName::StoneGameIi, "stone_game_ii(a)", &["No", "Yes"]),
];

const END: &str = "expected the end of the setting";

/// One of `choices`, as the rest of a line.
fn choice<T: Copy>(mut scanner: Scanner<'_>, choices: &[(&'static str, T)]) -> Result<T> {
    let place = scanner.place();
    let word = scanner.quoted()?.unwrap_or_else(|| scanner.run(is_name_part).to_owned());
    let found = choices.iter().find(|(name, _)| *name == word).ok_or_else(|| {
        place.mistake(format!(
            "unknown value \"{word}\"; {}",
            suggest(&word, choices.iter().map(|it| it.0))
        ))
    })?;
    scanner.finish(END).map(|()| found.1)
}

fn label(mut scanner: Scanner<'_>) -> Result<String> {
    let (place, example) = (scanner.place(), "as in \"Case #{}:\"");
    let label = scanner
        .quoted()?
        .ok_or_else(|| scanner.unexpected(format!("put the label in quotes, {example}")))?;
    scanner.finish(END)?;
    let stands_for_number = |c: char| c.is_ascii_digit() || "#%{$".contains(c);
    if label.trim().is_empty() || (!label.contains("{}") && label.contains(stands_for_number)) {
        return Err(place.mistake(format!("write {{}} for the case's number, {example}")));
    }
    // One space follows the label, whether or not it is typed.
    Ok(label.trim_end().to_owned())
}

impl<'a> Compiler<'a> {
    pub fn output(&mut self, lines: &[Node<'a>]) -> Result<(Output, Option<(GameName, Answer)>)> {
        let mut values: [Option<Scanner<'a>>; 7] = [None; 7];
        for line in lines {
            let mut scanner = line.leaf()?;
            let name = scanner.run(|c| is_name_part(c) || c == '-');
            let Some(index) = SETTINGS.iter().position(|&setting| setting == name) else {
                let advice = match name {
                    "time-limit" | "memory-limit" => "move it to the limits".to_owned(),
                    _ => suggest(name, SETTINGS),
                };
                return Err(line.place.mistake(format!("unknown setting \"{name}\"; {advice}")));
            };
            scanner.expect("=")?;
            if values[index].replace(scanner).is_some() {
                return Err(line.place.mistake(format!("{name} is set twice; keep one")));
            }
        }
        let [text, blank, tolerance, letter_case, answer, lose, win] = values;
        let blanks = [("between", Blank::Between), ("after", Blank::After)];
        let output = Output {
            label: text.map(label).transpose()?,
            blank: blank.map(|it| choice(it, &blanks)).transpose()?.unwrap_or_default(),
            tolerance: tolerance.map(|it| self.tolerance(it)).transpose()?,
            ignores_letter_case: letter_case
                .map(|it| choice(it, &[("any", true)]))
                .transpose()?
                .is_some(),
        };
        match (answer, lose.or(win)) {
            (Some(answer), _) => Ok((output, Some(self.answer(answer, [lose, win])?))),
            (None, Some(lone)) => Err(lone
                .place()
                .mistake("this words a game's answer; add one, as in answer = take_away(n, k)")),
            (None, None) => Ok((output, None)),
        }
    }

    fn tolerance(&mut self, mut scanner: Scanner<'a>) -> Result<f64> {
        let formula = formula::parse(&mut scanner)?;
        scanner.finish(END)?;
        pasted::check_formulas([&formula], false)?;
        let mut here = Lowering { divides_exactly: true, ..self.at((0, FILE), false) };
        let value = here.number(&formula).ok().and_then(|it| it.constant());
        let value = value.map(|(top, bottom)| top as f64 / bottom as f64);
        value.filter(|&error| is_tolerance(error)).ok_or_else(|| formula.place.mistake(TOLERANCES))
    }

    /// The last step of a case, from which its single values and the header's are in reach.
    fn case_end(&self) -> (usize, usize) {
        (self.grammar.case_steps().end - 1, self.grammar.cases)
    }

    fn answer(
        &mut self,
        mut scanner: Scanner<'a>,
        wordings: [Option<Scanner<'a>>; 2],
    ) -> Result<(GameName, Answer)> {
        let (place, name) = (scanner.place(), scanner.run(is_name_part));
        let Some(&(_, game, usage, own_words)) = GAMES.iter().find(|game| game.0 == name) else {
            return Err(place.mistake(format!(
                "unknown game \"{name}\"; {}",
                suggest(name, GAMES.map(|game| game.0))
            )));
        };
        let misused =
            || place.mistake(format!("write {usage}, with a name or a number for each argument"));
        let mut given = Vec::new();
        while scanner.eat(if given.is_empty() { "(" } else { "," }) {
            given.push(formula::parse(&mut scanner)?);
        }
        if !scanner.eat(")") || given.len() != usage.split(',').count() {
            return Err(misused());
        }
        scanner.finish(END)?;
        let arguments = match game {
            GameName::StoneGameIi => Arguments::List(self.list_argument(&given[0])?),
            _ => {
                Arguments::Fields(given.iter().map(|it| self.argument(it)).collect::<Result<_>>()?)
            }
        };

        let mut answer = Answer { arguments, least: 1, words: Vec::new(), outcomes: None };
        let is_default = wordings.iter().all(Option::is_none);
        let mut outcomes = [Shown::Move; 2];
        for (index, wording) in wordings.into_iter().enumerate() {
            outcomes[index] = match (wording, own_words.get(index)) {
                (Some(scanner), _) => self.shown(scanner, &mut answer)?,
                (None, Some(word)) if is_default => add_word(&mut answer, word),
                (None, Some(_)) => {
                    return Err(place
                        .mistake("set both win and lose, as in win = \"Yes\" and lose = \"No\""));
                }
                (None, None) => Shown::Move,
            };
        }
        let is_solvers_own = outcomes
            == [Shown::Word(0), if own_words.len() == 1 { Shown::Move } else { Shown::Word(1) }];
        answer.outcomes = (!is_solvers_own).then_some(outcomes);
        Ok((game, answer))
    }

    fn argument(&mut self, formula: &Formula<'a>) -> Result<Argument> {
        match self.at(self.case_end(), false).whole(formula)? {
            Expr::Slot(slot) if matches!(formula.form, Form::Name) && formula.text != "cases" => {
                Ok(Argument::Slot(slot))
            }
            Expr::Constant(value) if (1..=Int::from(MAX_NUMBER)).contains(&value) => {
                Ok(Argument::Constant(value as u64))
            }
            _ => Err(formula.place.mistake("an argument is a name, or a number from 1 to 10^18")),
        }
    }

    fn list_argument(&mut self, formula: &Formula<'a>) -> Result<usize> {
        let misused =
            || formula.place.mistake("name the piles: an array or a repeated integer of the case");
        if !matches!(formula.form, Form::Name) {
            return Err(misused());
        }
        let named = &self.names.0[self.names.find(formula)?];
        let (slot, read) = (named.slot, named.reads[0]);
        if !matches!(named.meaning, Meaning::Field(_))
            || !self.grammar.encloses(self.grammar.cases, read.1)
        {
            return Err(misused());
        }
        self.at(read, false).whole(formula).map(|_| slot)
    }

    fn shown(&mut self, mut scanner: Scanner<'a>, answer: &mut Answer) -> Result<Shown> {
        let place: Place<'a> = scanner.place();
        let word = match scanner.quoted()? {
            Some(word) => word,
            None if scanner.rest().starts_with(|c: char| c.is_ascii_alphabetic()) => {
                let name = formula::name(&mut scanner)?;
                let unknown = || {
                    place.mistake(format!(
                        "{0} is no value of the case; for the word, write \"{0}\"",
                        name.text
                    ))
                };
                let index = self.names.position(name.text).ok_or_else(unknown)?;
                let Meaning::Field(field) = self.names.0[index].meaning else {
                    return Err(unknown());
                };
                let slot = self.at(self.case_end(), false).reach(&name)?.0.slot;
                scanner.finish(END)?;
                let mut arguments = answer
                    .arguments
                    .slots()
                    .into_iter()
                    .take(answer.arguments.width().unwrap_or(0));
                return Ok(arguments
                    .position(|it| it == Some(slot))
                    .map_or(Shown::Field(field), Shown::Argument));
            }
            None => scanner.run(|c| c.is_ascii_digit() || c == '-').to_owned(),
        };
        if word.trim().is_empty() {
            return Err(place.mistake("expected a word in quotes, as in \"lose\", or a name"));
        }
        scanner.finish(END).map(|()| add_word(answer, &word))
    }
}

fn add_word(answer: &mut Answer, word: &str) -> Shown {
    answer.words.push(word.to_owned());
    Shown::Word(answer.words.len() as u64 - 1)
}
