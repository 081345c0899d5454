//! Text to a syntax tree.

mod claim;
mod formula;
mod input;
mod limit;
mod outline;
mod output;
mod scanner;

pub use formula::AS_DIGITS;
pub use input::FIRST_WORDS;
pub use outline::MAX_SIZE;

use super::{Constraint, Description, Result, Section, SourceLine, SourcePlace, suggest};
use outline::Node;
use scanner::Scanner;

const MAX_GROUPS: usize = 100;

/// Reads the description `text`, which messages call `source`.
pub fn parse<'a>(source: &'a str, text: &'a str) -> Result<Description<'a>> {
    let nodes = outline::outline(source, text)?;
    let (mut input, mut output, mut limits, mut groups) = (None, None, Vec::new(), Vec::new());
    for node in &nodes {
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
        let heading = node.line(group, scanner);
        groups.extend(group.filter(|group| !groups.contains(group)));
        match single {
            Some(Some(_)) => {
                return Err(place.mistake(format!("a second {name} section; join it to the first")));
            }
            Some(single) => *single = Some((node, heading)),
            None if groups.len() > MAX_GROUPS => {
                return Err(place.mistake("more than 100 groups, the most for a description"));
            }
            None => limits.push(section((node, heading), limit_lines)?),
        }
    }
    let missing =
        || SourcePlace::start_of(source, text).mistake("no input section; start with \"input:\"");
    let input = section(input.ok_or_else(missing)?, input::parse)?;
    let output = output.map(|output| section(output, output::parse)).transpose()?;
    Ok(Description { input, limits, output })
}

/// Reads a limit that stands outside any description.
pub fn parse_limit(place: SourcePlace<'_>) -> Result<SourceLine<'_, Constraint<'_>>> {
    let mut scanner = Scanner::new(place);
    let content = limit::parse(&mut scanner)?;
    Ok(SourceLine { place, above: Vec::new(), content, beside: scanner.comment() })
}

fn limit_lines<'a>(section: &Node<'a>) -> Result<Vec<SourceLine<'a, Constraint<'a>>>> {
    let line = |node: &Node<'a>| {
        let mut scanner = node.leaf()?;
        Ok(node.line(limit::parse(&mut scanner)?, scanner))
    };
    section.children.iter().map(line).collect()
}

fn section<'a, T>(
    (node, heading): (&Node<'a>, SourceLine<'a, Option<&'a str>>),
    lines: fn(&Node<'a>) -> Result<Vec<SourceLine<'a, T>>>,
) -> Result<Section<'a, T>> {
    Ok(Section { heading, lines: lines(node)?, below: node.below.clone() })
}
