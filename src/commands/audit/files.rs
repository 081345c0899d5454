//! What an audit reads from files outside the pipeline.

use std::collections::HashMap;
use std::fs::File;
use std::hash::{DefaultHasher, Hasher};
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use crate::os::open_reader;
use crate::text::lexer::{BOM, has_utf16_mark};

/// Whether a file's first line ends in CRLF.
pub fn has_crlf(path: &Path) -> bool {
    let mut line = Vec::new();
    let read = open_reader(path)
        .and_then(|it| BufReader::new(it.take(64 << 20)).read_until(b'\n', &mut line));
    read.is_ok() && line.ends_with(b"\r\n")
}

/// Each file that repeats an earlier one, with that one. Only files of equal size are read.
pub fn duplicates<'a>(paths: &[&'a Path]) -> Vec<(&'a Path, &'a Path)> {
    let size = |path: &Path| path.metadata().ok().map(|metadata| metadata.len());
    let mut sizes = HashMap::new();
    for path in paths {
        *sizes.entry(size(path)).or_insert(0) += 1;
    }
    let mut firsts = HashMap::new();
    let repeats =
        paths.iter().filter(|path| sizes.get(&size(path)) > Some(&1)).filter_map(|&path| {
            // An unreadable file is reported elsewhere.
            let first = *firsts.entry((size(path), hash(path).ok()?)).or_insert(path);
            (first != path).then_some((path, first))
        });
    repeats.collect()
}

fn hash(path: &Path) -> io::Result<u64> {
    let (mut file, mut hasher) =
        (BufReader::with_capacity(1 << 16, File::open(path)?), DefaultHasher::new());
    while let block @ [_, ..] = file.fill_buf()? {
        hasher.write(block);
        let len = block.len();
        file.consume(len);
    }
    Ok(hasher.finish())
}

/// How an answer file was saved, where that may mislead another checker.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Saved {
    Plainly,
    WithCrlf,
    WithBom,
    AsUtf16,
}

pub fn how_saved(path: &Path) -> io::Result<Saved> {
    let mut start = Vec::new();
    open_reader(path)?.take(4096).read_to_end(&mut start)?;
    Ok(if has_utf16_mark(&start) {
        Saved::AsUtf16
    } else if start.starts_with(BOM) {
        Saved::WithBom
    } else if start.contains(&b'\r') {
        Saved::WithCrlf
    } else {
        Saved::Plainly
    })
}
