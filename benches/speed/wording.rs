//! What free wording costs.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::measure::{compare, labcheck, output, seconds};

/// In C, whose runs are the cheapest, so that judging is as large a share as it can be.
const PROGRAM: &str = r#"
#include <stdio.h>

int main(void) {
    int start, total = 0;
    printf("Start: ");
    scanf("%d", &start);
    for (int row = 1; row <= ROWS; row++) {
        total += start * row % 97;
        printf("Day %d: %d\n", row, start * row % 97);
    }
    printf("Total: %d\nThat is %s.\n", total, total % 2 ? "odd" : "even");
    return 0;
}
"#;

/// Marks the reference of a new lab. Neither wording tries boundaries, so the runs are the same.
fn check(folder: &Path, wording: &str, rows: u32) -> Command {
    let lab = folder.join(format!("{wording}-{rows}"));
    fs::create_dir_all(&lab).unwrap();
    fs::write(lab.join("days.c"), PROGRAM.replace("ROWS", &rows.to_string())).unwrap();
    let spec = format!(
        "reference = 'days.c'\ncompare.wording = '{wording}'\n[generate]\ninput = ['{{start}}']\n\
         values.start = {{ min = 100, max = 9999 }}\nboundaries = false\n"
    );
    fs::write(lab.join("lab.toml"), spec).unwrap();
    output(labcheck(&["bless"]).arg(&lab));
    let mut check = labcheck(&["check"]);
    check.arg(&lab).arg(lab.join("days.c"));
    check
}

pub fn against_exact(folder: &Path) {
    for rows in [10, 100, 1000] {
        let [mut free, mut exact] = ["free", "exact"].map(|wording| check(folder, wording, rows));
        compare(
            &format!("free wording on runs of {rows} rows, against exact"),
            || seconds(4, &mut free),
            || seconds(4, &mut exact),
        );
    }
}

pub fn growth(folder: &Path) {
    let [mut long, mut short] = [10_000, 1000].map(|rows| check(folder, "free", rows));
    compare(
        "free wording on runs of 10,000 rows, against 1,000",
        || seconds(1, &mut long),
        || seconds(1, &mut short),
    );
}
