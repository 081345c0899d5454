//! Which class a Java source declares, and which compiled one to run.

use std::ffi::OsStr;
use std::fs;
use std::path::Path;

use cafebabe::{MethodAccessFlags, ParseOptions, parse_class_with_options};
use walkdir::WalkDir;

/// The name of the least indented public class.
pub fn public_class(source: &str) -> Option<String> {
    let declared = |line: &str| {
        let (before, after) = line.split_once("class ")?;
        let modifiers = before.rsplit([';', '}']).next()?.split_whitespace().collect::<Vec<_>>();
        let is_name = |it: char| it.is_alphanumeric() || it == '_' || it == '$';
        let name = after.trim_start().split(|it| !is_name(it)).next()?;
        let is_public =
            matches!(modifiers[..], ["public"] | ["public", "final"] | ["final", "public"]);
        is_public.then(|| (line.len() - line.trim_start().len(), name.to_owned()))
    };
    Some(source.lines().filter_map(declared).min_by_key(|(indent, _)| *indent)?.1)
}

/// The class in `folder` that has a `main`. Of several, it is the one called `preferred`, or else `Main`.
pub fn main_class(folder: &Path, preferred: &OsStr) -> Option<String> {
    let candidate = |path: &Path| {
        let bytes = fs::read(path).ok()?;
        let class =
            parse_class_with_options(&bytes, ParseOptions::default().parse_bytecode(false)).ok()?;
        // Since Java 21, it need be neither static nor take arguments.
        let mains = class.methods.iter().filter(|it| it.name == "main").filter_map(|it| {
            let is_static = it.access_flags.contains(MethodAccessFlags::STATIC);
            match &it.descriptor.to_string()[..] {
                "([Ljava/lang/String;)V" => Some(!is_static),
                "()V" => Some(true),
                _ => None,
            }
        });
        let stem = path.file_stem()?;
        Some((mains.min()?, stem != preferred, stem != "Main", class.this_class.replace('/', ".")))
    };
    let paths = WalkDir::new(folder).into_iter().flatten().map(|it| it.into_path());
    let classes = paths.filter(|it| it.extension().is_some_and(|it| it == "class"));
    classes.filter_map(|it| candidate(&it)).min().map(|it| it.3)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_public_class_is_the_outermost() {
        for (source, class) in [
            ("class A {\n  public class Inner {}\n}\npublic final class Main{", Some("Main")),
            ("// public class Old\nimport a.*; public class $olve_1<T> {", Some("$olve_1")),
            ("class Main {\npublic static class Pair {}", None),
        ] {
            assert_eq!(public_class(source).as_deref(), class);
        }
    }
}
