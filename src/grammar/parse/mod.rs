//! The description language: the text of a `.mill` file to a [`Grammar`] and its output rules.
//!
//! The limits are parsed first, because they decide whether a name is an integer, a real or a
//! string. Then the `input` section becomes steps, and each limit becomes rules on those steps.

mod collections;
mod compiler;
mod formula;
mod input;
mod kinds;
mod limit;
mod lower;
mod names;
mod outline;
mod output;
mod pasted;
mod rules;
mod scanner;
mod sites;
#[cfg(test)]
mod tests;

use std::time::Duration;

pub use scanner::Mistake;

use super::Grammar;
use super::output::{Answer, GameName, Output};
use limit::{Claim, Written};
use outline::Node;
use scanner::{Place, Scanner, suggest};

/// The most bytes in a description.
pub const MAX_SIZE: usize = 64 << 10;
const MAX_GROUPS: usize = 100;
/// The comment on a limit that comes from samples, and not from the statement.
pub const GUESS_MARK: &str = "# a guess";

type Result<T> = std::result::Result<T, Mistake>;

/// All that a description says.
#[derive(Debug)]
pub struct Description {
    pub grammar: Grammar,
    pub output: Output,
    /// The built-in game that answers it, and how.
    pub game: Option<(GameName, Answer)>,
    pub time_limit: Option<Duration>,
    pub memory_limit: Option<u64>,
    /// How many of its limits are marked as guesses.
    pub guesses: u64,
    /// The limits that are read as they stand, but may mean something else.
    pub doubts: Vec<Mistake>,
}

/// The limits that a command line adds.
#[derive(Clone, Copy, Debug, Default)]
pub struct Additions<'a> {
    pub group: Option<&'a str>,
    pub limits: &'a [String],
}

struct Sections<'a> {
    input: &'a Node<'a>,
    output: &'a [Node<'a>],
    /// Each limit with its group.
    limits: Vec<(Option<&'a str>, Written<'a>)>,
    groups: Vec<&'a str>,
}

/// Reads the description `text`, which messages call `source`.
///
/// # Errors
///
/// The first mistake found, in any group.
pub fn parse(source: &str, text: &str, additions: Additions<'_>) -> Result<Description> {
    let nodes = outline::outline(source, text)?;
    let sections = Sections::of(Place::start_of(source, text), &nodes)?;
    let added = additions.limits.iter().zip(1..).map(|(line, number)| {
        limit::parse(Scanner::new(Place { source: "--limit", number, line, at: 0 }))
    });
    let added = added.collect::<Result<Vec<_>>>()?;

    // Judge systems pass a group to every validator, and an empty one if there is none.
    let chosen = additions.group.filter(|group| !group.is_empty() && !sections.groups.is_empty());
    if let Some(group) = chosen.filter(|group| !sections.groups.contains(group)) {
        return Err(Mistake::unknown_group(source, group, &sections.groups));
    }
    let description = sections.compile(chosen, &added)?;
    for &other in sections.groups.iter().filter(|&&group| Some(group) != chosen) {
        sections.compile(Some(other), &[])?;
    }
    Ok(description)
}

impl<'a> Sections<'a> {
    fn of(start: Place<'a>, nodes: &'a [Node<'a>]) -> Result<Self> {
        let (mut input, mut output, mut limits, mut groups) = (None, None, Vec::new(), Vec::new());
        for node in nodes {
            let (mut scanner, place) = (Scanner::new(node.place), node.place);
            let name = scanner.name().unwrap_or_default();
            let group = Some(scanner.run(|c| !":#".contains(c))).filter(|it| !it.is_empty());
            let single = match (name, group, scanner.eat(":")) {
                ("input", None, true) => Some(&mut input),
                ("output", None, true) => Some(&mut output),
                ("limits", _, true) => None,
                ("input" | "output" | "limits", ..) => {
                    return Err(place.mistake(format!("write \"{name}:\" here, with its colon")));
                }
                (_, None, true) => {
                    let advice = suggest(name, ["input", "limits", "output"]);
                    return Err(place.mistake(format!("unknown section \"{name}\"; {advice}")));
                }
                _ => {
                    return Err(place.mistake(
                        "expected input:, limits: or output:; indent the lines of a section",
                    ));
                }
            };
            scanner.finish("put the lines of a section under it, indented")?;
            if single.is_some_and(|single| single.replace(node).is_some()) {
                return Err(place.mistake(format!("a second {name} section; join it to the first")));
            }
            groups.extend(group.filter(|group| !groups.contains(group)));
            if groups.len() > MAX_GROUPS {
                return Err(place.mistake("more than 100 groups, the most for a description"));
            }
            for line in node.children.iter().filter(|_| name == "limits") {
                limits.push((group, limit::parse(line.leaf()?)?));
            }
        }
        let input =
            input.ok_or_else(|| start.mistake("no input section; start with \"input:\""))?;
        Ok(Self { input, output: output.map_or(&[], |node| &node.children), limits, groups })
    }

    fn compile(&self, group: Option<&str>, added: &[Written<'_>]) -> Result<Description> {
        let own = self.limits.iter().filter(|(of, _)| of.is_none() || *of == group);
        let limits: Vec<&Written<'_>> = own.map(|(_, limit)| limit).chain(added).collect();
        let doubts = limits.iter().filter_map(|limit| pasted::check_powers(limit).transpose());
        let doubts = doubts.collect::<Result<_>>()?;
        let guesses = limits.iter().filter(|limit| limit.is_guess).count() as u64;
        let with_wide = |wide: &[String]| {
            let mut compiler = input::compile(self.input, &limits, wide)?;
            limits.iter().try_for_each(|limit| compiler.add_limit(limit))?;
            compiler.settle(self.input.place).map(|()| compiler)
        };
        let mut compiler = with_wide(&[])?;
        let (output, game) = compiler.output(self.output)?;
        // Only all limits together show how large a value can be. A game takes no more than 10^18.
        let wide = kinds::past_64_bits(&compiler.grammar);
        if !wide.is_empty() && game.is_none() {
            compiler = with_wide(&wide)?;
        }
        let (mut time_limit, mut memory_limit) = (None, None);
        for limit in limits {
            match limit.claim {
                Claim::Time(time) => time_limit = Some(time),
                Claim::Memory(bytes) => memory_limit = Some(bytes),
                _ => {}
            }
        }
        let grammar = compiler.grammar;
        Ok(Description { grammar, output, game, time_limit, memory_limit, guesses, doubts })
    }
}
