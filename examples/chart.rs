//! Draws the README's chart from the figures of `stonemill bench`.
//!
//! `cargo run --example chart < docs/bench.json > docs/bench.svg`

use std::io::{Write, stdin, stdout};

use serde::Deserialize;

const WIDTH: usize = 720;
const ROW: usize = 44;
const TOP: usize = 62;
const LEFT: f64 = 70.0;
const LONGEST_BAR: f64 = 420.0;
const OURS: &str = "#2563eb";
const FLOOR: &str = "#9ca3af";

#[derive(Deserialize)]
struct Figures {
    cpu: String,
    vector_path: String,
    threads: usize,
    workloads: Vec<Workload>,
}

#[derive(Deserialize)]
struct Workload {
    workload: String,
    input_bytes: f64,
    seconds: f64,
    floor_seconds: f64,
    floor_multiple: f64,
    megabytes_per_second: f64,
}

fn xml_text(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

fn main() -> anyhow::Result<()> {
    let Figures { cpu, vector_path, threads, workloads } = serde_json::from_reader(stdin())?;
    let longest =
        workloads.iter().map(|row| row.seconds.max(row.floor_seconds)).fold(0.0, f64::max);
    let gibibytes = workloads.first().map_or(0.0, |row| row.input_bytes) / f64::from(1 << 30);
    let height = TOP + ROW * workloads.len();
    let machine = format!("{cpu}, {threads} threads, {vector_path}");

    let mut out = stdout().lock();
    writeln!(
        out,
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" font-family="sans-serif" font-size="13">
<rect width="100%" height="100%" fill="#fff"/>
<text x="12" y="22" font-size="15" font-weight="bold">Time to solve {gibibytes:.1} GiB, file to file</text>
<text x="12" y="42" fill="#555">{}</text>
<text x="480" y="22" fill="{OURS}">&#9632; stonemill</text>
<text x="580" y="22" fill="#6b7280">&#9632; I/O floor</text>"##,
        xml_text(&machine),
    )?;
    for (index, row) in workloads.iter().enumerate() {
        let top = TOP + ROW * index;
        writeln!(out, r#"<text x="12" y="{}">{}</text>"#, top + 20, xml_text(&row.workload))?;
        let remark =
            format!(", {:.0} MB/s, {:.1}x the floor", row.megabytes_per_second, row.floor_multiple);
        for (y, seconds, colour, remark) in
            [(top, row.seconds, OURS, &*remark), (top + 17, row.floor_seconds, FLOOR, "")]
        {
            let width = LONGEST_BAR * seconds / longest;
            writeln!(
                out,
                r#"<rect x="{LEFT}" y="{y}" width="{width:.1}" height="15" fill="{colour}"/>"#
            )?;
            writeln!(
                out,
                r#"<text x="{:.1}" y="{}">{seconds:.2} s{remark}</text>"#,
                LEFT + width + 6.0,
                y + 12
            )?;
        }
    }
    Ok(writeln!(out, "</svg>")?)
}
