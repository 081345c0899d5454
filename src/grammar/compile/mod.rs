//! A description's syntax tree to a [`Grammar`] and its output rules.
//!
//! The limits decide whether a name is an integer, a real or a string. With that known, the `input`
//! section becomes steps, and each limit becomes rules on those steps.

mod aggregates;
mod collections;
mod compiler;
mod conditions;
mod input;
mod kinds;
mod lookups;
mod lower;
mod names;
mod output;
mod patterns;
mod powers;
mod rules;
mod sites;
mod subscripts;
#[cfg(test)]
mod tests;

use std::time::Duration;

use super::Grammar;
use super::output::{Answer, GameSignature, Output};
use crate::description::{
    self, Claim, Constraint, Description, Mistake, Result, SourceLine, SourcePlace,
};

/// All that a description says.
#[derive(Debug)]
pub struct Compiled {
    pub grammar: Grammar,
    pub output: Output,
    /// The name of the game that answers it, and how.
    pub game: Option<(&'static str, Answer)>,
    pub time_limit: Option<Duration>,
    pub memory_limit: Option<u64>,
    /// How many of its limits are marked as guesses.
    pub guesses: u64,
    /// The limits that are read as they stand, but may mean something else.
    pub doubts: Vec<Mistake>,
    /// The group of limits that is in force.
    pub group: Option<String>,
    /// Each group of limits that was not asked for, with the grammar that it would give.
    pub groups: Vec<(String, Grammar)>,
}

/// The limits that a command line adds.
#[derive(Clone, Copy, Debug, Default)]
pub struct Additions<'a> {
    pub group: Option<&'a str>,
    pub limits: &'a [String],
}

/// Compiles the description `text`, which messages call `source`. It may call any of `games`.
///
/// # Errors
///
/// The first mistake found, in any group.
pub fn compile(
    source: &str,
    text: &str,
    additions: Additions<'_>,
    games: &[GameSignature],
) -> Result<Compiled> {
    let tree = description::parse(source, text)?;
    let added = parse_added(additions.limits)?;
    let mut groups = Vec::new();
    for section in &tree.limits {
        groups.extend(section.heading.content.filter(|group| !groups.contains(group)));
    }

    // Judge systems pass a group to every validator, and an empty one if there is none.
    let chosen = additions.group.filter(|group| !group.is_empty() && !groups.is_empty());
    if let Some(group) = chosen.filter(|group| !groups.contains(group)) {
        return Err(Mistake::unknown_group(source, group, &groups));
    }
    let mut compiled = compile_group(&tree, chosen, &added, games)?;
    for &other in groups.iter().filter(|&&group| Some(group) != chosen) {
        compiled
            .groups
            .push((other.into(), compile_group(&tree, Some(other), &[], games)?.grammar));
    }
    Ok(compiled)
}

/// The grammar that [`compile`] would give for one of the description's groups.
///
/// # Errors
///
/// The first mistake found in that group. The others are not looked at.
pub fn compile_alone(
    source: &str,
    text: &str,
    Additions { group, limits }: Additions<'_>,
    games: &[GameSignature],
) -> Result<Grammar> {
    let tree = description::parse(source, text)?;
    Ok(compile_group(&tree, group, &parse_added(limits)?, games)?.grammar)
}

fn parse_added(limits: &[String]) -> Result<Vec<SourceLine<'_, Constraint<'_>>>> {
    let added = limits.iter().zip(1..).map(|(line, number)| {
        description::parse_limit(SourcePlace { source: "--limit", number, line, at: 0 })
    });
    added.collect()
}

fn compile_group<'a>(
    tree: &Description<'a>,
    group: Option<&str>,
    added: &[SourceLine<'a, Constraint<'a>>],
    games: &[GameSignature],
) -> Result<Compiled> {
    let own = tree.limits.iter().filter(|it| [None, group].contains(&it.heading.content));
    let lines: Vec<_> = own.flat_map(|section| &section.lines).chain(added).collect();
    let doubts = lines.iter().filter_map(|line| powers::check_powers(line).transpose());
    let doubts = doubts.collect::<Result<_>>()?;
    let guesses = lines.iter().filter(|line| line.is_guess()).count() as u64;
    let names = input::value_names(&tree.input.lines);
    let limits = lines.iter().map(|line| subscripts::dropped(&line.content, &names));
    let limits = limits.collect::<Result<Vec<_>>>()?;
    let limits: Vec<_> = limits.iter().collect();
    let with_wide = |wide: &[String]| {
        let mut compiler = input::compile(&tree.input.lines, &limits, wide)?;
        lines.iter().try_for_each(|line| compiler.refuse_characters(&line.content, &names))?;
        limits.iter().try_for_each(|limit| compiler.add_limit(limit))?;
        compiler.settle(tree.input.heading.place).map(|()| compiler)
    };
    let mut compiler = with_wide(&[])?;
    let rules = tree.output.as_ref().map_or(&[][..], |section| &section.lines);
    let (output, game) = compiler.output(rules, games)?;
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
    Ok(Compiled {
        grammar,
        output,
        game,
        time_limit,
        memory_limit,
        guesses,
        doubts,
        group: group.map(str::to_owned),
        groups: Vec::new(),
    })
}
