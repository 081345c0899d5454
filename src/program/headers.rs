//! Writes the user's own headers into a C or C++ source.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::os::folder_of;
use crate::text::lexer::BOM;

const MOST_BYTES: usize = 16 << 20;

struct Inliner {
    /// Those that `-I` flags name.
    folders: Vec<PathBuf>,
    /// The headers that are being written, and all that have been.
    open: Vec<PathBuf>,
    written: Vec<PathBuf>,
    /// Those that were included under no condition.
    certain: HashSet<PathBuf>,
    text: Vec<u8>,
}

/// The text of `source`, as one file for any folder.
pub fn with_headers(source: &Path, compiler: &[OsString]) -> io::Result<Vec<u8>> {
    let apart = compiler.windows(2).filter(|it| it[0] == "-I").map(|it| it[1].clone().into());
    let joined = compiler.iter().filter_map(|it| it.to_str()?.strip_prefix("-I"));
    let folders = apart.chain(joined.filter(|it| !it.is_empty()).map(Into::into)).collect();
    let (open, written, certain, text) = Default::default();
    let mut inliner = Inliner { folders, open, written, certain, text };
    inliner.add(source.canonicalize()?, folder_of(source), true)?;
    Ok(inliner.text)
}

/// What follows the `#` of a line.
fn directive(line: &[u8]) -> Option<&str> {
    Some(line.utf8_chunks().next()?.valid().trim().strip_prefix('#')?.trim_start())
}

impl Inliner {
    fn add(&mut self, path: PathBuf, home: &Path, is_certain: bool) -> io::Result<()> {
        let text = fs::read(&path)?;
        let lines =
            text.strip_prefix(BOM).unwrap_or(&text).split_inclusive(|it| b"\r\n".contains(it));
        let directives = Vec::from_iter(lines.clone().filter_map(directive));
        let is_once = |it: &str| it.split_whitespace().take(2).eq(["pragma", "once"]);
        let has_pragma = !self.open.is_empty() && directives.iter().any(|it| is_once(it));
        let guard = directives.first().and_then(|it| it.strip_prefix("ifndef")).map(str::trim);
        let has_guard =
            guard.is_some_and(|name| directives.get(1).is_some_and(|it| it.contains(name)));
        if is_certain && (has_pragma || has_guard) {
            self.certain.insert(path.clone());
        }
        if has_pragma {
            let known = self.written.iter().position(|it| *it == path);
            let name = format!("INLINED_HEADER_{}", known.unwrap_or(self.written.len()));
            self.text.extend(format!("#ifndef {name}\n#define {name}\n").bytes());
        }
        self.written.push(path.clone());
        self.open.push(path);

        let mut conditions = -i32::from(has_guard);
        for line in lines {
            let directive = directive(line).unwrap_or_default();
            conditions +=
                i32::from(directive.starts_with("if")) - i32::from(directive.starts_with("endif"));
            match self.header(directive, home) {
                Some(header) if self.certain.contains(&header) || self.open.contains(&header) => {}
                Some(_) if self.text.len() > MOST_BYTES => {
                    return Err(io::ErrorKind::FileTooLarge.into());
                }
                Some(header) => {
                    self.add(header.clone(), folder_of(&header), is_certain && conditions <= 0)?;
                    self.text.push(b'\n');
                }
                None if has_pragma && is_once(directive) => {}
                None => self.text.extend(line),
            }
        }
        self.open.pop();
        self.text.extend(if has_pragma { &b"\n#endif"[..] } else { b"" });
        Ok(())
    }

    /// The file of the user's that a directive includes, if it does.
    fn header(&self, directive: &str, home: &Path) -> Option<PathBuf> {
        let rest = directive.strip_prefix("include")?.trim_start();
        let name = rest.get(1..)?.split(['"', '>']).next()?;
        let folders = rest
            .starts_with('"')
            .then_some(home)
            .into_iter()
            .chain(self.folders.iter().map(|it| &**it));
        folders.map(|it| it.join(name)).find(|it| it.is_file())?.canonicalize().ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_header_comes_again_only_after_an_include_that_may_be_skipped() {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in [
            ("a.h", "#pragma once\n#include \"a.h\"\nint a;"),
            (
                "main.c",
                "#ifdef LOCAL\n#include \"a.h\"\n#endif\n#include \"a.h\"\n#include \"a.h\"\n#include <b.h>\n",
            ),
        ] {
            fs::write(folder.path().join(name), text).unwrap();
        }
        let header = "#ifndef INLINED_HEADER_1\n#define INLINED_HEADER_1\nint a;\n#endif\n";
        let text = with_headers(&folder.path().join("main.c"), &[]).unwrap();
        assert_eq!(
            str::from_utf8(&text).unwrap(),
            format!("#ifdef LOCAL\n{header}#endif\n{header}#include <b.h>\n")
        );
    }
}
