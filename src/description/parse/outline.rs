//! Lines grouped into blocks by their indentation.

use super::scanner::{Scanner, is_padding};
use crate::description::{Result, SourceLine, SourcePlace};

/// The most bytes in a description.
pub const MAX_SIZE: usize = 64 << 10;
/// The most levels of indentation, and of brackets.
pub const MAX_DEPTH: usize = 32;

/// A line that is not empty, and the lines indented under it.
#[derive(Debug)]
pub struct Node<'a> {
    /// Its first character.
    pub place: SourcePlace<'a>,
    pub children: Vec<Node<'a>>,
    above: Vec<String>,
    /// For a section, the comments after its last line.
    pub below: Vec<String>,
}

impl<'a> Node<'a> {
    /// This line as `content`, which `scanner` has just passed.
    pub fn line<T>(&self, content: T, scanner: Scanner<'a>) -> SourceLine<'a, T> {
        let (place, above) = (self.place, self.above.clone());
        SourceLine { place, above, content, beside: scanner.comment() }
    }

    /// A scanner for a line that opens no block.
    pub fn leaf(&self) -> Result<Scanner<'a>> {
        let advice = "indent it as the line above, unless that lacks its colon";
        match self.children.first() {
            Some(child) => {
                Err(child.place.mistake(format!("this line is indented too far; {advice}")))
            }
            None => Ok(Scanner::new(self.place)),
        }
    }
}

pub fn outline<'a>(source: &'a str, text: &'a str) -> Result<Vec<Node<'a>>> {
    let start = SourcePlace::start_of(source, text);
    if text.len() > MAX_SIZE {
        return Err(start.mistake("over 64 KiB, the most for a description; is this a test file?"));
    } else if text.contains('\0') {
        return Err(start
            .mistake("NUL bytes: binary, or UTF-16 without a byte-order mark; save it as UTF-8"));
    }
    let text = text.trim_end_matches(is_padding);
    let lines = text.lines().flat_map(|line| line.split('\r')).zip(1..);
    let lines =
        lines.map(|(line, number)| Scanner::new(SourcePlace { source, number, line, at: 0 }));
    let (mut places, mut comments, mut pending) = (Vec::new(), Vec::new(), Vec::new());
    for line in lines {
        if line.is_done() {
            pending.extend(line.comment().map(|comment| (line.place().at, comment)));
        } else {
            places.push(line.place());
            comments.push(std::mem::take(&mut pending));
        }
    }

    // Editors differ on the width of a tab, so the blocks must not depend on it.
    let depths = match (depths(&places, 4), depths(&places, 8)) {
        (Ok(narrow), Ok(wide)) => match narrow.iter().zip(&wide).position(|(a, b)| a != b) {
            Some(line) => {
                return Err(places[line].mistake("tabs and spaces are mixed; indent with only one"));
            }
            None => narrow,
        },
        (narrow, wide) => wide.or(narrow)?,
    };
    let mut top: Vec<Node<'a>> = Vec::new();
    for ((place, depth), mut above) in places.into_iter().zip(depths).zip(comments) {
        // Indented comments before a heading belong to the section that it ends.
        if let (0, Some(section)) = (depth, top.last_mut()) {
            let indented = above.iter().take_while(|(at, _)| *at > place.at).count();
            section.below.extend(above.drain(..indented).map(|it| it.1));
        }
        let above = above.into_iter().map(|it| it.1).collect();
        let siblings = (0..depth).fold(&mut top, |nodes: &mut Vec<Node<'a>>, _| {
            &mut nodes.last_mut().expect("depth grows one level at a time").children
        });
        siblings.push(Node { place, children: Vec::new(), above, below: Vec::new() });
    }
    if let Some(section) = top.last_mut() {
        section.below.extend(pending.into_iter().map(|it| it.1));
    }
    Ok(top)
}

fn depths(places: &[SourcePlace<'_>], tab: usize) -> Result<Vec<usize>> {
    let mut open: Vec<usize> = Vec::new();
    let depth = |place: &SourcePlace<'_>| {
        let advance = |width: usize, c| if c == '\t' { (width / tab + 1) * tab } else { width + 1 };
        let width = place.line[..place.at].chars().fold(0, advance);
        if open.last().is_none_or(|&inner| width > inner) {
            open.push(width);
        }
        match open.iter().position(|&outer| outer == width) {
            Some(MAX_DEPTH..) => {
                Err(place.mistake("over 32 levels of blocks, the most for a description"))
            }
            Some(depth) => {
                open.truncate(depth + 1);
                Ok(depth)
            }
            None => {
                Err(place
                    .mistake("this indentation matches no line above; line it up with its block"))
            }
        }
    };
    places.iter().map(depth).collect()
}
