//! The C++ that validators share. Each header is linted by itself, and pasted in only where needed.

use std::collections::BTreeSet;

macro_rules! parts {
    ($($part:ident = $file:literal,)*) => {
        /// A header in `support/`. Each comes after those that it includes.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Part {
            $($part,)*
        }

        /// Each part, with its file's name and text.
        const PARTS: &[(Part, &str, &str)] =
            &[$((Part::$part, $file, include_str!(concat!("support/", $file))),)*];
    };
}

parts! {
    Int = "int.hpp",
    Arithmetic = "arithmetic.hpp",
    Big = "big.hpp",
    Power = "power.hpp",
    Gcd = "gcd.hpp",
    Prime = "prime.hpp",
    Input = "input.hpp",
    Start = "start.hpp",
    Integer = "integer.hpp",
    Real = "real.hpp",
    Wide = "wide.hpp",
    Word = "word.hpp",
    String = "string.hpp",
    List = "list.hpp",
    Closing = "closing.hpp",
    EmptyRows = "empty_rows.hpp",
    Characters = "characters.hpp",
    Pattern = "pattern.hpp",
    Balanced = "balanced.hpp",
    Sum = "sum.hpp",
    Extremes = "extremes.hpp",
    Earlier = "earlier.hpp",
    Set = "set.hpp",
    Order = "order.hpp",
    Permutation = "permutation.hpp",
    Simple = "simple.hpp",
    Connected = "connected.hpp",
    Acyclic = "acyclic.hpp",
    Points = "points.hpp",
    Convex = "convex.hpp",
    Polygon = "polygon.hpp",
}

pub type Parts = BTreeSet<Part>;

/// The standard headers of these parts and of all that they include, and then their code.
pub fn text(needed: &Parts) -> String {
    let (mut headers, mut included, mut bodies) = (BTreeSet::new(), Vec::new(), Vec::new());
    for &(part, file, text) in PARTS.iter().rev() {
        if !needed.contains(&part) && !included.contains(&file) {
            continue;
        }
        let mut body = text.trim_start_matches("#pragma once").trim_start();
        while let Some((header, rest)) =
            body.strip_prefix("#include ").and_then(|it| it.split_once('\n'))
        {
            let header = header.trim_end();
            match header.strip_prefix('"') {
                Some(own) => included.push(own.trim_end_matches('"')),
                None => _ = headers.insert(format!("#include {header}\n")),
            }
            body = rest.trim_start();
        }
        bodies.push(body);
    }
    bodies.reverse();
    format!("{}\n{}", String::from_iter(headers), bodies.join("\n"))
}
