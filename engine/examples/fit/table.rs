//! A table of what was kept, in percent.

use fjcd_engine::eval::{NeedsTally, Tally};

#[derive(Default)]
pub struct Line {
    pub name: String,
    pub tally: Tally,
    pub needs: NeedsTally,
}

impl Line {
    pub fn named(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::default() }
    }

    pub fn add(&mut self, other: &Self) {
        self.tally += other.tally;
        self.needs += other.needs;
    }
}

pub fn table(lines: &[Line]) -> String {
    let write =
        |name: &str, cells: [String; 6]| format!("{name:18.18}{}\n", cells.map(|cell| format!(" {cell:>6}")).concat());
    let mut text = write("", ["needs", "prose", "facts", "edits", "backed", "size"].map(str::to_owned));
    for Line { name, tally, needs } in lines {
        let shares = [needs.all, needs.not_code, tally.facts, tally.edits, tally.backed, tally.tool_text];
        text += &write(name, shares.map(|share| share.percent().map_or("-".into(), |percent| format!("{percent:.1}"))));
    }
    text
}
